plugins += shared_library(
  'marker-chart',
  'plugin.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
