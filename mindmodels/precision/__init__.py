"""The sparse precision prior, and the comparison priors."""

import lazy_loader

# The estimator runs the sampler, which imports this folder. So it lives in joint/.
__getattr__, __dir__, __all__ = lazy_loader.attach(
    "mindmodels",
    submod_attrs={"joint._alone": ["SparsePrecision"], "precision._simulate": ["simulate_groups"]},
)
