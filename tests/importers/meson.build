# Tests of importers.
spell_dep = declare_dependency(
  link_with: static_library('spell', 'spell.c', dependencies: support_dep),
  dependencies: support_dep,
)

perf_writer_deps = [spell_dep, dependency('libzstd')]
perf_writer = static_library('perf-writer', 'perf-writer.c', dependencies: perf_writer_deps)
foreach name : ['perf-damage', 'perf-java', 'perf-jitdump', 'perf-marker-files', 'perf-metrics', 'perf-rings', 'perf-samples', 'perf-simpleperf', 'perf-tasks', 'perf-tracepoints']
  program = executable(
    'test-' + name,
    'test-' + name + '.c',
    link_with: perf_writer,
    dependencies: perf_writer_deps,
  )
  test(name, program, kwargs: c_test_options)
endforeach

foreach name : ['decoders', 'perf-script', 'real-counters']
  test(name, executable('test-' + name, 'test-' + name + '.c', dependencies: spell_dep), kwargs: c_test_options)
endforeach

if host_machine.system() == 'linux'
  perf_workload = executable(
    'perf-workload',
    'perf-workload.c',
    c_args: '-fno-omit-frame-pointer',
    dependencies: dependency('threads'),
  )
  test(
    'perf-recorded',
    executable('test-perf-recorded', 'test-perf-recorded.c', dependencies: spell_dep),
    kwargs: c_test_options + {'depends': [plugins, perf_workload]},
  )
  waiter = executable(
    'waiter',
    'waiter.c',
    dependencies: dependency('threads'),
    override_options: ['b_sanitize=none', 'optimization=0'],
  )
  test(
    'perf-waits',
    find_program('test-perf-waits.py'),
    args: [hotloupe_cli, waiter],
    env: test_env,
    depends: plugins,
    timeout: 120,
  )
endif

etl_writer_dep = declare_dependency(
  link_with: static_library('etl-writer', 'etl-writer.c', 'xpress-writer.c', dependencies: hotloupe_dep),
  dependencies: hotloupe_dep,
)
foreach name : [
  'etl-damage',
  'etl-events',
  'etl-heaps',
  'etl-intervals',
  'etl-providers',
  'etl-rings',
  'etl-stacks',
  'etl-switches',
  'etl-tasks',
  'etl-transfers',
  'etl-waits',
]
  program = executable(
    'test-' + name,
    'test-' + name + '.c',
    dependencies: [etl_writer_dep, spell_dep, dependency('libarchive')],
  )
  test(name, program, kwargs: c_test_options)
endforeach

foreach name : ['heaptrack', 'nettrace'] + (is_windows ? [] : ['nettrace-recorded'])
  test(
    name,
    find_program('test-' + name + '.py'),
    args: hotloupe_cli,
    env: test_env,
    depends: plugins,
    timeout: 300,
  )
endforeach

firefox_support = static_library('firefox-support', 'firefox-support.c', dependencies: spell_dep)
foreach name : ['firefox-damage', 'firefox-export', 'firefox-formats']
  program = executable(
    'test-' + name,
    'test-' + name + '.c',
    link_with: firefox_support,
    dependencies: spell_dep,
  )
  test(name, program, kwargs: c_test_options)
endforeach

# The writer of Flight Recorder files also serves the benchmarks.
jfr_env = test_env
jfr_env.append('PYTHONPATH', meson.project_source_root() / 'tests/benchmarks')
foreach name : ['jfr', 'jfr-recorded']
  test(name, find_program('test-' + name + '.py'), args: hotloupe_cli, env: jfr_env, depends: plugins, timeout: 240)
endforeach
