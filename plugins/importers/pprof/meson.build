plugins += shared_library(
  'pprof',
  'gperftools.c',
  'plugin.c',
  'prune.c',
  'read.c',
  'write.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
