"""Folds, shuffles, confounds and input checks, shared by the estimators."""
