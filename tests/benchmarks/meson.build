# Run these with `meson test -C build --benchmark`.
benchmark_options = {
  # Not test_env, whose checking allocator is slower than the one that users get.
  'env': {
    'DEBUGINFOD_URLS': '',
    'HOTLOUPE_PLUGIN_PATH': '',
    # Meson would have every allocation filled.
    'MALLOC_PERTURB_': '0',
    'PYTHONDONTWRITEBYTECODE': '1',
    'XDG_DATA_HOME': meson.current_build_dir() / 'no-data',
    '_NT_SYMBOL_PATH': '',
  },
  'depends': plugins,
  'timeout': 600,
  'verbose': true,
}

# with-recording.py says what these measure on.
with_recording = find_program('with-recording.py')
recordings = meson.current_build_dir() / 'recording'
if have_elf
  commands = {
    'loading': [files('loading.py'), hotloupe_cli],
    'printing': [files('printing.py'), hotloupe_cli],
    'saving': [files('saving.py'), hotloupe_cli],
    'loading-firefox': [files('loading-firefox.py'), hotloupe_cli, meson.current_build_dir()],
    'interaction': [executable('interaction', 'interaction.c', 'timing.c', dependencies: hotloupe_dep)],
    # Speed counts only if the answer is right.
    'self-counts': [files('../symbols/test-perf-report.py'), hotloupe_cli],
  }
  if libsoup.found()
    commands += {'serving': [files('serving.py'), hotloupe_cli]}
  endif
  if graphviz.found()
    commands += {'code': [executable('code', 'code.c', 'timing.c', link_with: planted, dependencies: support_dep)]}
  endif
  foreach name, command : commands
    benchmark(
      name,
      with_recording,
      args: [recordings, 'frames-1m.data', command],
      kwargs: benchmark_options,
    )
  endforeach
  benchmark('live', find_program('live.py'), args: hotloupe_cli, kwargs: benchmark_options)
  foreach name, recording : {'dwarf': 'dwarf-20k', 'cpp': 'cpp-25k', 'clang': 'clang-33k', 'rustc': 'rustc-20k'}
    command = [files('loading-dwarf.py'), hotloupe_cli, name == 'dwarf' ? 'generated' : 'real']
    benchmark(
      'loading-' + name,
      with_recording,
      args: [recordings, recording + '.data', command],
      kwargs: benchmark_options,
    )
  endforeach
endif

foreach importer : ['folded', 'jfr', 'pprof', 'speedscope', 'trace-event']
  benchmark(
    'loading-' + importer,
    find_program('loading-generated.py'),
    args: [hotloupe_cli, meson.current_build_dir(), importer],
    kwargs: benchmark_options,
  )
endforeach

write_etl = executable('write-etl', 'write-etl.c', dependencies: [etl_writer_dep, libm])
benchmark(
  'loading-etl',
  find_program('loading-etl.py'),
  args: [hotloupe_cli, write_etl, meson.current_build_dir() / 'samples-1m.etl'],
  kwargs: benchmark_options,
)

events = executable('events', 'events.c', 'timing.c', '../views/driver.c', dependencies: support_dep)
benchmark(
  'loading-events',
  find_program('loading-events.py'),
  args: [hotloupe_cli, write_etl, events, meson.current_build_dir() / 'events-10m.etl'],
  kwargs: benchmark_options,
)

benchmark(
  'loading-heaptrack',
  find_program('loading-heaptrack.py'),
  args: [hotloupe_cli, meson.current_build_dir()],
  kwargs: benchmark_options,
)

benchmark(
  'loading-nettrace',
  find_program('loading-nettrace.py'),
  args: [hotloupe_cli, meson.current_build_dir()],
  kwargs: benchmark_options + {
    'env': benchmark_options['env'] + {'PYTHONPATH': meson.project_source_root() / 'tests/support'},
  },
)

if have_elf and libsoup.found()
  open_views = executable('open-views', 'open-views.c', 'timing.c', dependencies: hotloupe_dep)
  command = [files('sweep.py'), hotloupe_cli, open_views, write_etl, meson.current_build_dir()]
  benchmark(
    'sweep',
    with_recording,
    args: [recordings, 'frames-100k.data,frames-1m.data', command],
    kwargs: benchmark_options + {'timeout': 3600},
  )
endif

if have_elf and is_variable('window_probe')
  command = [files('first-picture.py'), hotloupe_gui, hotloupe_cli, files('../../data/sample/sample.hotloupe')]
  probe_env = {
    'HOTLOUPE_TESTS_WINDOW_PROBE': meson.project_build_root() / 'tests/gui/probe',
    'PYTHONPATH': meson.project_source_root() / 'tests/gui',
  }
  benchmark(
    'first-picture',
    with_recording,
    args: [recordings, 'frames-1m.data', command],
    kwargs: benchmark_options + {'env': benchmark_options['env'] + probe_env, 'depends': window_needs},
  )
endif

large = executable('large', 'large.c', 'timing.c', dependencies: hotloupe_dep)
foreach kind : [['etl', write_etl]] + (have_elf ? [['perf', large]] : [])
  benchmark(
    'scaling-' + kind[0],
    find_program('scaling.py'),
    args: [hotloupe_cli, meson.current_build_dir(), kind],
    kwargs: benchmark_options + {'timeout': 1800},
  )
endforeach

name_addresses = executable(
  'name-addresses',
  'name-addresses.c',
  '../symbols/lookup.c',
  dependencies: support_dep,
)
foreach name : ['pdb-agreement', 'pdb-speed']
  benchmark(name, find_program(name + '.py'), args: name_addresses, kwargs: benchmark_options)
endforeach

benchmark(
  'source',
  executable('source', 'source.c', 'timing.c', '../views/driver.c', dependencies: support_dep),
  kwargs: benchmark_options,
)

benchmark('time', executable('time', 'time.c', 'timing.c', dependencies: hotloupe_dep), kwargs: benchmark_options)
benchmark('waits', executable('waits', 'waits.c', 'timing.c', dependencies: hotloupe_dep), kwargs: benchmark_options)
if not is_windows
  benchmark(
    'probe',
    executable('probe', 'probe.c', 'timing.c', c_args: '-D_GNU_SOURCE', dependencies: [hotloupe_dep, probe_dep]),
    kwargs: benchmark_options,
  )
endif
