plugins += shared_library(
  'flame-graph',
  'layout.c',
  'plugin.c',
  'view.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
