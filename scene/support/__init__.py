"""Tools that know nothing of levels, which both packages use: arrays, kernels, threads, files, values and words."""
