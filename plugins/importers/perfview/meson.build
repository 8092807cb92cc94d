# No plugin: the importers of the formats to which PerfView's stacks are exported each link a copy.
perfview_dep = declare_dependency(
  link_with: static_library('perfview', 'perfview.c', dependencies: hotloupe_dep, gnu_symbol_visibility: 'hidden'),
  include_directories: '.',
  dependencies: hotloupe_dep,
)
