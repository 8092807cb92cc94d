plugins += shared_library(
  'details',
  'differences.c',
  'draw.c',
  'figures.c',
  'plugin.c',
  'view.c',
  'words.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
