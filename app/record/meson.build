# Recording, for both programs.
record_dep = declare_dependency(
  link_with: static_library(
    'record',
    'recording.c',
    is_windows ? ['program.c', 'wpr.c'] : ['host.c', 'host-processes.c', 'perf-remedies.c', 'perf.c'],
    dependencies: hotloupe_dep,
  ),
  include_directories: '.',
)
