plugins += shared_library(
  'pprof',
  'gperftools-heap.c',
  'gperftools.c',
  'plugin.c',
  'prune.c',
  'read.c',
  'write.c',
  dependencies: [failure_comment_dep, go_paths_dep, hotloupe_dep],
  kwargs: plugin_options,
)
