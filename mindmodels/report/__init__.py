"""One page for a co-author."""
