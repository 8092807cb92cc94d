# Managing third parties' plugins, good and bad. The fixtures stay out of the sanitizers, which
# would stop their faults before those became crashes.
fixture_options = {'name_prefix': '', 'override_options': ['b_sanitize=none']}
fixture_library = shared_library('library', 'library.c', kwargs: fixture_options)
plugin_fixtures = [fixture_library]
# A DLL must name the provider of each function, so this stands in for a later libhotloupe.
later_core = []
if is_windows
  later_core = custom_target(
    input: 'later-core.def',
    output: 'later-core.a',
    command: [find_program('dlltool'), '--input-def', '@INPUT@', '--output-lib', '@OUTPUT@'],
  )
endif
foreach variant : ['first', 'second', 'rival', 'newer-abi', 'no-callback', 'bundled-id', 'command', 'bad-text', 'no-symbol', 'no-library']
  link_args = []
  if variant == 'no-library'
    link_args = ['-L' + meson.current_build_dir(), is_windows ? '-l:library.dll' : '-l:library.so']
  endif
  plugin_fixtures += shared_module(
    variant,
    'fixture.c',
    c_args: ['-DVARIANT="@0@"'.format(variant), '-DIS_' + variant.underscorify().to_upper()],
    link_args: link_args,
    link_with: variant == 'no-symbol' ? later_core : [],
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

subdir('outside')
