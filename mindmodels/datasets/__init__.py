"""Real example data, each set with its credit and licence."""

from mindmodels.core._public import public_names

__getattr__, __dir__, __all__ = public_names(__file__)
