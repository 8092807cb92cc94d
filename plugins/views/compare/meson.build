plugins += shared_library(
  'compare',
  'document.c',
  'plugin.c',
  'table.c',
  'view.c',
  dependencies: [hotloupe_dep, libm],
  kwargs: plugin_options,
)
