"""Fitting the bundled ranker to model-labelled verdicts. docs/rewriting.md gives the method."""

from recipes.ranker.fitting import fit

__all__ = ["fit"]
