# Tests of the views, driven as a window drives them, with no toolkit.
driver = static_library('driver', 'driver.c', dependencies: support_dep)
planted = []
if have_elf
  planted = static_library('planted', 'planted.c', link_with: binaries, dependencies: support_dep)
endif
foreach name : ['callers', 'chains', 'details', 'event-list', 'extremes', 'flame-graph', 'gc', 'io', 'markers', 'pivot', 'processes', 'storm', 'summary', 'table-view', 'time', 'timeline']
  program = executable(
    'test-' + name,
    'test-' + name + '.c',
    c_args: have_elf ? ['-DHAVE_PLANTED'] : [],
    link_with: [driver, planted],
    dependencies: support_dep,
  )
  test(name, program, suite: name == 'storm' ? name : 'views', kwargs: c_test_options)
endforeach

test(
  'timeline-charts',
  executable('test-timeline-charts', 'test-timeline-charts.c', link_with: driver, dependencies: [support_dep, timeline_charts_dep]),
  suite: 'views',
  kwargs: c_test_options,
)

reopening_env = test_env
# What is freed into a thread's cache would count as in use.
reopening_env.set('GLIBC_TUNABLES', 'glibc.malloc.tcache_count=0')
test(
  'reopening',
  executable('test-reopening', 'test-reopening.c', link_with: driver, dependencies: support_dep),
  suite: 'views',
  kwargs: c_test_options + {'env': reopening_env},
)

test(
  'source',
  executable('test-source', 'test-source.c', '../../app/gui/settings/editor-command.c', link_with: driver, dependencies: support_dep),
  suite: 'views',
  kwargs: c_test_options,
)

if have_elf
  test(
    'assembly',
    executable('test-assembly', 'test-assembly.c', link_with: driver, dependencies: support_dep),
    suite: 'views',
    kwargs: c_test_options,
  )
endif

if have_elf
  foreach name : ['loops'] + (graphviz.found() ? ['flow-layout'] : [])
    program = executable(
      'test-' + name,
      'test-' + name + '.c',
      link_with: [driver, planted],
      dependencies: [support_dep, libm] + (name == 'flow-layout' ? [flow_layout_dep] : []),
    )
    test(name, program, suite: 'views', kwargs: c_test_options)
  endforeach
endif
