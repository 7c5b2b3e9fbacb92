"""Collecting posts from X. All but `queries` need the `collect` extra."""
