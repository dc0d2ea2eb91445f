"""`diff`: what an edit changed."""
