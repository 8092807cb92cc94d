plugins += shared_library(
  'timeline',
  'charts.c',
  'draw.c',
  'events.c',
  'input.c',
  'plugin.c',
  'states.c',
  'tracks.c',
  'view.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
