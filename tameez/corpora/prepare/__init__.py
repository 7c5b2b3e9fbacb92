"""A user's dump or labelled table, made into a training corpus."""
