plugins += shared_library(
  'folded',
  'plugin.c',
  'read.c',
  'write.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
