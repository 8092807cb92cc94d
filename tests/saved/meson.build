# Tests of the .hotloupe file. Each version-N.hotloupe was written by a release and never changes;
# the file beside it has the tables that the release printed, less the keys that depend on a grammar.
# Its `function` names the one in the code views, whose code and source must be in the profile.
test(
  'saved-format',
  executable(
    'test-format',
    'test-format.c',
    c_args: '-DSOURCE_FOLDER="@0@"'.format(meson.current_source_dir().replace('\\', '/')),
    dependencies: [support_dep, dependency('libzstd')],
  ),
  suite: 'saved',
  kwargs: c_test_options,
)
foreach name : ['saving'] + (have_elf ? ['recorded'] : [])
  test(
    'saved-' + name,
    find_program('test-' + name + '.py'),
    args: hotloupe_cli,
    suite: 'saved',
    env: test_env,
    depends: plugins,
    timeout: 120,
  )
endforeach
