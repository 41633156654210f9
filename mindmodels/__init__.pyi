from . import viz as viz
from . import ftm as ftm
from .ftm._estimator import FocusedTopicModel as FocusedTopicModel
from . import multilabel as multilabel
from .multilabel import Metric as Metric
from .multilabel import MultilabelClassifier as MultilabelClassifier
from .multilabel import best_threshold as best_threshold
from . import data as data
from .data._study import Study as Study
from . import projection as projection
from .projection._regressor import ProjectionRegressor as ProjectionRegressor
from . import datasets as datasets
from . import joint as joint
from .joint._model import JointModel as JointModel
from . import analysis as analysis
from .analysis._compare import compare as compare
from . import bmf as bmf
from . import precision as precision
from .readers._codebook import write_codebook as write_codebook
from .readers._reading import read_study as read_study
from . import cca as cca
from .cca._estimator import SparseCCA as SparseCCA
from .storage._files import load as load
from .readers._delimited import write_csv as write_csv
from .viz._graphml import write_graphml as write_graphml
from .analysis._short_forms import short_form as short_form

__version__: str
