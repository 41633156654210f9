"""The frozen fit, which every result reads."""
