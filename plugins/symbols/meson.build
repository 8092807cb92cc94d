# One folder for each plugin.
subdir('elf')
subdir('perf-map')
