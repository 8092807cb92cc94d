plugins += shared_library(
  'dotnet-events',
  'plugin.c',
  'private.c',
  'rundown.c',
  'runtime.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
