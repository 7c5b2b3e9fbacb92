"""A run on Ray Data, into a folder of shards. Only `cluster` imports Ray."""
