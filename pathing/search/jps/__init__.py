"""Jump point search, with the table of jumps that makes it JPS+."""
