from ._convergence import ConvergenceWarning as ConvergenceWarning
from ._model import JointModel as JointModel
from ._simulation import SimulatedStudy as SimulatedStudy
from ._simulation import simulate_study as simulate_study
from ._network import Network as Network
from ._model import PitfallWarning as PitfallWarning
from ..scales._scales import Scales as Scales
from ..scales._keys import KeyWarning as KeyWarning
