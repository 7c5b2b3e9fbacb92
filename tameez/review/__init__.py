"""A run's results as one page to look at, and a sheet to review."""
