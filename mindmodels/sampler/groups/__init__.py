"""The steps for rows that belong together."""
