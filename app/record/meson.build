# The course of a recording, for both programs.
record_dep = declare_dependency(
  link_with: static_library(
    'record',
    'recording.c',
    'split-command.c',
    'trace-files.c',
    dependencies: recording_common_dep,
  ),
  include_directories: '.',
  dependencies: recording_common_dep,
)
