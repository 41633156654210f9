"""Probit binary matrix factorization."""

import lazy_loader

# The estimator runs the sampler, which imports this folder. So it lives in joint/.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    "mindmodels.joint", submod_attrs={"_alone": ["ProbitBMF"]}
)
