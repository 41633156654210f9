"""Probit binary matrix factorization."""

from mindmodels.core._public import public_names

__getattr__, __dir__, __all__ = public_names(__file__)
