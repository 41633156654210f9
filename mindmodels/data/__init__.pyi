from ._study import Study as Study
from ._study import StudyWarning as StudyWarning
from ..readers._codebook import write_codebook as write_codebook
from ..readers._reading import read_study as read_study
from ..readers._delimited import write_csv as write_csv
from ._regions import edge_matrix as edge_matrix
from ._regions import edge_table as edge_table
