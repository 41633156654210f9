from ._dense import DenseCCA as DenseCCA
from ._dense import probabilistic_cca as probabilistic_cca
from ._estimator import SparseCCA as SparseCCA
from ._validation import PermutationTest as PermutationTest
from ._validation import bootstrap_stability as bootstrap_stability
from ._validation import held_out_correlations as held_out_correlations
from ._validation import permutation_test as permutation_test
