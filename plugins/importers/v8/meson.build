# The trace-event importer has a copy too.
cpu_profile_dep = declare_dependency(
  link_with: static_library(
    'cpu-profile',
    'cpu-profile.c',
    'cpu-samples.c',
    'frames.c',
    dependencies: hotloupe_dep,
    gnu_symbol_visibility: 'hidden',
  ),
  include_directories: '.',
  dependencies: hotloupe_dep,
)
plugins += shared_library('v8', 'v8.c', dependencies: cpu_profile_dep, kwargs: plugin_options)
