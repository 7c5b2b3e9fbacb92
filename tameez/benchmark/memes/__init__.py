"""Measuring models of memes: one at a time, or beside the papers' own."""
