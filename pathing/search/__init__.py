"""The searches, a file or folder each. Read `textbook` first. `table` lists them; `contract` is their interface."""
