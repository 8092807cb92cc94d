plugins += shared_library(
  'speedscope',
  'events.c',
  'frames.c',
  'py-spy.c',
  'speedscope.c',
  'write.c',
  dependencies: [perfview_dep, py_spy_file_dep],
  kwargs: plugin_options,
)
