# Plugins as outsiders write them. interface-1.0/ is a frozen copy of that release's public headers.
outside_plugins = [
  shared_module('locks', 'locks.c', dependencies: hotloupe_dep, name_prefix: ''),
  shared_module(
    'old',
    'old-plugin.c',
    include_directories: 'interface-1.0',
    link_with: libhotloupe,
    dependencies: public_deps,
    name_prefix: '',
  ),
]

test(
  'plugin-interface',
  find_program('test-interface.py'),
  args: hotloupe_cli,
  suite: 'cli',
  env: test_env,
  depends: [plugins, outside_plugins],
  timeout: 180,
)
