"""Named scales: keys, the projection onto them, and `Scales`."""
