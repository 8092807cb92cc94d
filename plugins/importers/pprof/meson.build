plugins += shared_library(
  'pprof',
  'plugin.c',
  'read.c',
  'wire.c',
  'write.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
