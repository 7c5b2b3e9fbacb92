"""Whole dumps, from file to file: streamed, resumable, and with every record accounted for."""
