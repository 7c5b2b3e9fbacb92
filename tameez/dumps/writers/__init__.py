"""Writers of results: JSON Lines, CSV, TSV, Excel and Parquet."""
