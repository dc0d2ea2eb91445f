"""Users' own searches and heuristics: plain Python functions, run where a built-in one would be."""
