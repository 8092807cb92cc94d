plugins += shared_library(
  'windows-events',
  'io.c',
  'machine.c',
  'memory.c',
  'merge.c',
  'plugin.c',
  'tasks.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
