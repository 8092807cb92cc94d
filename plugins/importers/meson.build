# One folder for each plugin.
subdir('etl')
subdir('firefox')
subdir('folded')
subdir('perf')
subdir('perf-script')
subdir('pprof')
subdir('speedscope')
subdir('v8')
