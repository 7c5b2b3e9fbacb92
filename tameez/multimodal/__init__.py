"""Memes: reading their words, judging them, and the models that see their pictures too."""
