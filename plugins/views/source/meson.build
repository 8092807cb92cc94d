plugins += shared_library(
  'source',
  'grammar.c',
  'listing.c',
  'margin.c',
  'overflow.c',
  'plugin.c',
  'syntax.c',
  'text.c',
  'view.c',
  dependencies: [hotloupe_dep, dependency('gmodule-no-export-2.0'), dependency('tree-sitter')],
  kwargs: plugin_options,
)
