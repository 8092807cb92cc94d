plugins += shared_library(
  'pivot',
  'keys.c',
  'level.c',
  'plugin.c',
  'steps.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
