plugins += shared_library(
  'processes',
  'family.c',
  'plugin.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
