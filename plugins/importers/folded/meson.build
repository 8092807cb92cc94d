plugins += shared_library(
  'folded',
  'plugin.c',
  'read.c',
  'write.c',
  dependencies: perfview_dep,
  kwargs: plugin_options,
)
