plugins += shared_library(
  'pivot',
  'fields.c',
  'figures.c',
  'keys.c',
  'level.c',
  'plugin.c',
  'steps.c',
  dependencies: [hotloupe_dep, libm],
  kwargs: plugin_options,
)
