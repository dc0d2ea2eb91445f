"""The searches: one file each, named in `table`. They see a `Graph` and nothing else of the grid."""
