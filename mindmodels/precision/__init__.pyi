from ._simulate import simulate_groups as simulate_groups
