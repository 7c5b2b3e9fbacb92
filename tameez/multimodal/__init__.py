"""Memes: reading their words, classifying them, and the models that see their pictures too."""
