plugins += shared_library(
  'folded',
  'plugin.c',
  'read.c',
  'write.c',
  dependencies: [failure_comment_dep, perfview_dep],
  kwargs: plugin_options,
)
