# Managing third parties' plugins, good and bad. The fixtures stay out of the sanitizers, which
# would stop their faults before those became crashes.
fixture_options = {'name_prefix': '', 'override_options': ['b_sanitize=none']}
fixture_library = shared_library('library', 'library.c', kwargs: fixture_options)
plugin_fixtures = [fixture_library]
foreach variant : ['first', 'second', 'rival', 'newer-abi', 'no-callback', 'bundled-id', 'command', 'bad-text', 'no-symbol', 'no-library']
  plugin_fixtures += shared_module(
    variant,
    'fixture.c',
    c_args: ['-DVARIANT="@0@"'.format(variant), variant == 'no-symbol' ? '-DNEEDS_A_SYMBOL' : []],
    link_args: variant == 'no-library' ? ['-Wl,--no-as-needed', '-L' + meson.current_build_dir(), '-l:library.so'] : [],
    link_depends: fixture_library,
    dependencies: hotloupe_dep,
    kwargs: fixture_options,
  )
endforeach

test(
  'plugins',
  find_program('test-plugins.py'),
  args: hotloupe_cli,
  suite: 'cli',
  env: test_env,
  depends: [plugins, plugin_fixtures],
  timeout: 120,
)
