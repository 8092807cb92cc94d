# One folder for each plugin.
subdir('windows')
