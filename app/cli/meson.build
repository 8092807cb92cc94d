hotloupe_cli = executable(
  'hotloupe-cli',
  'arguments.c',
  'info.c',
  'main.c',
  'output.c',
  'steps.c',
  'trace.c',
  'views.c',
  dependencies: hotloupe_dep,
  install: true,
  install_rpath: program_rpath,
)
