"""Synthetic training data, generated from templates and from real posts."""
