plugins += shared_library(
  'io',
  'finding.c',
  'plugin.c',
  'survey.c',
  'table.c',
  dependencies: [hotloupe_dep, findings_dep],
  kwargs: plugin_options,
)
