plugins += shared_library(
  'perf-map',
  'perf-map.c',
  dependencies: [hotloupe_dep, this_machine_dep],
  kwargs: plugin_options,
)
