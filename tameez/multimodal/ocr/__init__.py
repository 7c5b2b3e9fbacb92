"""Reading the words in an image."""
