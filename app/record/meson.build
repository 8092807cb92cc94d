# Recording, for both programs.
linux_sources = ['host.c', 'host-processes.c', 'perf-file.c', 'perf-remedies.c', 'perf.c']
record_dep = declare_dependency(
  link_with: static_library(
    'record',
    'recording.c',
    'trace-files.c',
    is_windows ? ['program.c', 'wpr.c'] : linux_sources,
    dependencies: hotloupe_dep,
  ),
  include_directories: '.',
)
