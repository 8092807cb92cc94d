plugins += shared_library(
  'trace-event',
  'events.c',
  'pairs.c',
  'plugin.c',
  'reader.c',
  'samples.c',
  dependencies: [cpu_profile_dep, perfview_dep],
  kwargs: plugin_options,
)
