"""Answers for a level's designer: why a route fails, whether the level is still fine, and what an edit changed."""
