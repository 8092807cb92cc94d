# One folder for each plugin.
subdir('perf')
subdir('folded')
