plugins += shared_library(
  'assembly',
  'arrows.c',
  'plugin.c',
  'table.c',
  'view.c',
  dependencies: side_metrics_dep,
  kwargs: plugin_options,
)
