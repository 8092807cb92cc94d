plugins += shared_library(
  'waits',
  'findings.c',
  'path.c',
  'plugin.c',
  'survey.c',
  'table.c',
  dependencies: [hotloupe_dep, findings_dep],
  kwargs: plugin_options,
)
