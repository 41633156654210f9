from ..joint._alone import ProbitBMF as ProbitBMF
