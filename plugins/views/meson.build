# One folder for each plugin.
subdir('functions')
