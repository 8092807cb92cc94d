# One folder for each plugin.
subdir('elf')
subdir('pe')
subdir('perf-map')
