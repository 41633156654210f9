from ._study import Study as Study
from ._study import StudyWarning as StudyWarning
from ..readers._codebook import write_codebook as write_codebook
from ..readers._reading import read_study as read_study
from ..readers._delimited import write_csv as write_csv
