from ..joint._sparse_precision import SparsePrecision as SparsePrecision
from ._simulate import simulate_graph as simulate_graph
from ._simulate import simulate_groups as simulate_groups
