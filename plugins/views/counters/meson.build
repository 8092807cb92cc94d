plugins += shared_library(
  'counters',
  'plugin.c',
  'survey.c',
  'view.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
