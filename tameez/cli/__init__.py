"""The command line: thin shells that import the library only when they run."""
