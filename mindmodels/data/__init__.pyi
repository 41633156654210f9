from ._study import Study as Study
from ._study import StudyWarning as StudyWarning
from ._codebook import write_codebook as write_codebook
from ._reading import read_study as read_study
from ._delimited import write_csv as write_csv
