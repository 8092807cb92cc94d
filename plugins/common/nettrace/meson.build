# The .nettrace file, as a run of events.
nettrace_dep = declare_dependency(
  link_with: static_library(
    'nettrace-reader',
    'blocks.c',
    'frames.c',
    'layouts.c',
    'reader.c',
    'types.c',
    dependencies: windows_values_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: windows_values_dep,
)
