plugins += shared_library(
  'summary',
  'doubts.c',
  'lines.c',
  'plugin.c',
  'timing.c',
  'view.c',
  dependencies: [hotloupe_dep, frame_list_dep, libm],
  kwargs: plugin_options,
)
