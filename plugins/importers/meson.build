subdir('perfview')

# One folder for each plugin.
subdir('etl')
subdir('firefox')
subdir('folded')
subdir('microprofile')
subdir('nettrace')
subdir('perf')
subdir('perf-script')
subdir('pprof')
subdir('speedscope')
subdir('v8')
subdir('trace-event')
