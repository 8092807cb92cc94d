# Tests of symbols. Those of ELF files compile fixtures/ as they run.
lookup = static_library('lookup', 'lookup.c', dependencies: support_dep)
test(
  'perf-map',
  executable('test-perf-map', 'test-perf-map.c', link_with: lookup, dependencies: support_dep),
  suite: 'symbols',
  kwargs: c_test_options,
)

keyed_reader = static_library('keyed-reader', 'keyed-reader.c', dependencies: support_dep)
foreach name : ['search'] + (libsoup.found() ? ['downloads'] : [])
  program = executable(
    'test-' + name,
    'test-' + name + '.c',
    link_with: [keyed_reader, lookup],
    dependencies: [support_dep, dependency('libarchive')],
  )
  test(name, program, suite: 'symbols', kwargs: c_test_options)
endforeach

fixture_options = {
  'c_args': ['-D_GNU_SOURCE', '-DFIXTURES="@0@"'.format(meson.current_source_dir().replace('\\', '/') / 'fixtures')],
  'dependencies': support_dep,
}
binaries = static_library('binaries', 'binaries.c', link_with: lookup, kwargs: fixture_options)

subdir('windows')

if host_machine.system() == 'linux'
  program = executable(
    'test-roots',
    'test-roots.c',
    link_with: [binaries, keyed_reader],
    kwargs: fixture_options,
  )
  test('roots', program, suite: 'symbols', kwargs: c_test_options)
endif

if have_elf
  foreach name : ['damage', 'dwarf', 'elf-symbols', 'find-files', 'kernel']
    program = executable(
      'test-' + name,
      'test-' + name + '.c',
      link_with: binaries,
      kwargs: fixture_options,
    )
    test(name, program, suite: 'symbols', kwargs: c_test_options)
  endforeach
  program = executable(
    'test-frame-rules',
    'test-frame-rules.c',
    objects: elf_plugin.extract_all_objects(recursive: false),
    include_directories: '../../plugins/symbols/elf',
    link_with: binaries,
    c_args: fixture_options['c_args'],
    dependencies: [support_dep, elf_deps],
  )
  test('frame-rules', program, suite: 'symbols', kwargs: c_test_options)
  test(
    'namesakes',
    executable('test-namesakes', 'test-namesakes.c', link_with: images, kwargs: fixture_options),
    suite: 'symbols',
    kwargs: c_test_options,
  )
  foreach name : ['same-boot', 'unwind-arm64', 'unwind-recorded']
    program = executable(
      'test-' + name,
      'test-' + name + '.c',
      include_directories: '../importers',
      link_with: [binaries, perf_writer],
      c_args: fixture_options['c_args'],
      dependencies: perf_writer_deps,
    )
    test(name, program, suite: 'symbols', kwargs: c_test_options)
  endforeach
  test(
    'perf-report',
    find_program('test-perf-report.py'),
    args: hotloupe_cli,
    suite: 'symbols',
    env: test_env,
    depends: plugins,
    timeout: 120,
  )
endif
