"""Keys and doors: what can be reached as doors open, and in what order."""
