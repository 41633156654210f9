"""What tests and documents the package. None of it is installed."""
