plugins += shared_library(
  'assembly',
  'arrows.c',
  'plugin.c',
  'view.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
