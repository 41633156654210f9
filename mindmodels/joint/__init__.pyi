from ._diagnostics import ConvergenceWarning as ConvergenceWarning
from ._model import JointModel as JointModel
