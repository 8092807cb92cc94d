plugins += shared_library(
  'events',
  'condition.c',
  'list.c',
  'plugin.c',
  'search.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
