"""The way of a post: classify, rewrite, verify; and batch runs."""
