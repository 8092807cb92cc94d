# Code that several of the bundled plugins link. Like them, it sees only the public headers.
this_machine_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library(
    'this-machine',
    'running-kernel.c',
    'side-files.c',
    c_args: '-D_GNU_SOURCE',
    dependencies: hotloupe_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
)

recording_common_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library(
    'recording-common',
    'recording-common.c',
    is_windows ? [] : ['host-command.c', 'host-processes.c', 'host.c'],
    dependencies: hotloupe_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: hotloupe_dep,
)

failure_comment_dep = declare_dependency(include_directories: '.')
py_spy_file_dep = declare_dependency(include_directories: '.')

go_paths_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library(
    'go-paths',
    'go-paths.c',
    dependencies: hotloupe_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
)

windows_values_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library(
    'windows-values',
    'windows-values.c',
    dependencies: hotloupe_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: hotloupe_dep,
)

side_metrics_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library(
    'side-metrics',
    'side-columns.c',
    'side-metrics.c',
    dependencies: hotloupe_dep,
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: hotloupe_dep,
)

curve_list_dep = declare_dependency(
  include_directories: '.',
  link_with: static_library(
    'curve-list',
    'curve-list.c',
    dependencies: [hotloupe_dep, libm],
    gnu_symbol_visibility: 'hidden',
    pic: true,
  ),
  dependencies: [hotloupe_dep, libm],
)

subdir('clr')
subdir('nettrace')
subdir('probe')

# Only a header.
findings_dep = declare_dependency(include_directories: '.')
