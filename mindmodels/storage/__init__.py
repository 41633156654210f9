"""Files, stored types and migrations."""
