from . import viz as viz
from . import ftm as ftm
from .ftm._estimator import FocusedTopicModel as FocusedTopicModel
from . import multilabel as multilabel
from .multilabel import Metric as Metric
from .multilabel import MultilabelClassifier as MultilabelClassifier
from .multilabel import best_threshold as best_threshold
