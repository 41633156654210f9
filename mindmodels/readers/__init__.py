"""From a researcher's files to a `Study`."""
