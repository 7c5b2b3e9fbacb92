"""A user's own table of labelled posts or of rewrite pairs."""
