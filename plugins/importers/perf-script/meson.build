plugins += shared_library(
  'perf-script',
  'entries.c',
  'frames.c',
  'metrics.c',
  'plugin.c',
  'reader.c',
  'samples.c',
  'sniff.c',
  'syntax.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
