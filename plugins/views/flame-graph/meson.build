plugins += shared_library(
  'flame-graph',
  'draw.c',
  'input.c',
  'layout.c',
  'place.c',
  'plugin.c',
  'view.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
