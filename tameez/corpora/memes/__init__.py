"""Labelled memes: the public corpora's layouts, and a folder for each class."""
