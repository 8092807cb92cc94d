plugins += shared_library(
  'markers',
  'plugin.c',
  'summary.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
