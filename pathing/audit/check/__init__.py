"""`check`: whether a level still keeps its rules."""
