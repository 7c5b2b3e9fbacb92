"""The one training loop, its checkpoints, and what both models share."""
