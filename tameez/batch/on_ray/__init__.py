"""A run on Ray Data, into a folder of shards."""
