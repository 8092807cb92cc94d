plugins += shared_library(
  'heaptrack',
  'heaptrack.c',
  dependencies: [failure_comment_dep, hotloupe_dep],
  kwargs: plugin_options,
)
