"""Normalised views, scripts, romanisation, cleaning and edits."""
