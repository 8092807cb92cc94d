plugins += shared_library(
  'frames',
  'list.c', 'plugin.c', 'view.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
