plugins += shared_library(
  'counters',
  'plugin.c',
  'survey.c',
  'view.c',
  dependencies: curve_list_dep,
  kwargs: plugin_options,
)
