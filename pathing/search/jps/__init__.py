"""Jump point search, with the tables that `Grid.prepare` builds for it: JPS+ jumps and ALT landmarks."""
