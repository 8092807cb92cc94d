# Tests of core.
random_profile = static_library('random-profile', 'random-profile.c', dependencies: support_dep)

# Only a large profile is shared among threads by itself.
in_parts_env = test_env
in_parts_env.set('HOTLOUPE_QUERY_THREADS', '3')

foreach name : ['analysis', 'builder', 'command', 'derived', 'document', 'events', 'format', 'json', 'large-trees', 'layouts', 'live', 'loading', 'noise', 'queries', 'registry', 'tables', 'waits', 'writing']
  program = executable(
    'test-' + name,
    'test-' + name + '.c',
    link_with: random_profile,
    include_directories: '../../core',
    dependencies: [support_dep, dependency('libarchive')],
  )
  env = name in ['derived', 'queries'] ? in_parts_env : test_env
  test(name, program, suite: 'core', kwargs: c_test_options + {'env': env})
endforeach

if host_machine.system() == 'linux'
  test(
    'spares',
    executable(
      'test-spares',
      'test-spares.c',
      '../../core/base/base.c',
      '../../core/base/spares.c',
      include_directories: '../../core',
      dependencies: hotloupe_dep,
    ),
    suite: 'core',
    kwargs: c_test_options,
  )
endif
