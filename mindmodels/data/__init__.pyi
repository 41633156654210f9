from ._study import Study as Study
from ._study import StudyWarning as StudyWarning
