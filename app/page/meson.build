# The page of `serve` and of reports.
page_dep = declare_dependency(
  link_with: static_library(
    'page',
    'grid-json.c',
    'page.c',
    import('gnome').compile_resources('page-resources', 'resources.xml', c_name: 'page'),
    dependencies: hotloupe_dep,
  ),
  include_directories: '.',
  dependencies: hotloupe_dep,
)
