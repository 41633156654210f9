from ..joint._alone import SparsePrecision as SparsePrecision
from ._simulate import simulate_groups as simulate_groups
