"""The benchmark of search by regions: see bench/regions."""
