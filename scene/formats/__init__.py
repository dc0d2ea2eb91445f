"""A reader for each file format, and the writer of scene files. `load` has `load_scene` and the table of readers."""
