plugins += shared_library(
  'nettrace',
  'log.c',
  'machine.c',
  'notes.c',
  'plugin.c',
  'samples.c',
  'stacks.c',
  'tasks.c',
  dependencies: [clr_dep, nettrace_dep],
  kwargs: plugin_options,
)
