plugins += shared_library(
  'details',
  'draw.c',
  'figures.c',
  'plugin.c',
  'view.c',
  'words.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
