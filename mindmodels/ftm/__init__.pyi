from ._estimator import FocusedTopicModel as FocusedTopicModel
from ._model import SimulatedTexts as SimulatedTexts
from ._model import simulate_texts as simulate_texts
