"""The sparse precision prior, and the comparison priors."""

from mindmodels.core._public import public_names

__getattr__, __dir__, __all__ = public_names(__file__)
