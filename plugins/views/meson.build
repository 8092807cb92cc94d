# One folder for each plugin.
subdir('functions')
subdir('flame-graph')
subdir('timeline')
subdir('markers')
subdir('callers')
subdir('call-tree')
subdir('details')
subdir('pivot')
