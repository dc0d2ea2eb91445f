"""From a scene to a grid. `build` has `build_grid` and `rescan`."""
