plugins += shared_library(
  'stack-chart',
  'index.c', 'plugin.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
