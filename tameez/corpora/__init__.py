"""Public corpora, users' corpora, and collecting posts from X."""
