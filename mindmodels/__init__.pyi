from . import viz as viz
from . import ftm as ftm
from .ftm._estimator import FocusedTopicModel as FocusedTopicModel
