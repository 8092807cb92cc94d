plugins += shared_library(
  'speedscope',
  'events.c',
  'frames.c',
  'speedscope.c',
  dependencies: perfview_dep,
  kwargs: plugin_options,
)
