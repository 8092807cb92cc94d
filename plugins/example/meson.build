# A project of its own: copy this folder anywhere, and build it against an installed Hotloupe.
project('hotloupe-treemap', 'c', version: '1.0', license: 'MIT', default_options: ['c_std=c11'])

hotloupe = dependency('hotloupe-1')

shared_library(
  'treemap',
  'treemap.c',
  dependencies: hotloupe,
  name_prefix: '',
  gnu_symbol_visibility: 'hidden',
  install: true,
  install_dir: hotloupe.get_variable('plugindir'),
)
