"""Programs that train, measure and time. Run them from the repository: `python -m scripts.NAME`."""
