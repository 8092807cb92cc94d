plugins += shared_library(
  'gc',
  'finding.c',
  'plugin.c',
  'survey.c',
  'table.c',
  dependencies: hotloupe_dep,
  kwargs: plugin_options,
)
