"""Scores for classifiers and rewrites."""
