plugins += shared_library(
  'graphs',
  'plugin.c',
  'series.c',
  'survey.c',
  'view.c',
  dependencies: [curve_list_dep, frame_list_dep],
  kwargs: plugin_options,
)
