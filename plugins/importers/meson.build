# One folder for each plugin.
subdir('folded')
subdir('perf')
subdir('perf-script')
