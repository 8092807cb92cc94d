# Fuzzing. `run` builds and runs libFuzzer's targets; the test replays and mutates inputs/.
fuzz_sources = [
  'targets.c',
  'traces.c',
  '../../app/gui/layout/layout-format.c',
  '../../app/gui/layout/layout.c',
  '../../core/symbols/msvc-names.c',
  '../../core/symbols/msvc-parser.c',
  '../../core/symbols/msvc-types.c',
  '../../plugins/importers/etl/xpress.c',
  '../../plugins/symbols/pe/srcsrv.c',
]
fuzz_options = {
  'include_directories': ['../importers', '../symbols', '../../app/gui', '../../core', '../../plugins/importers/etl', '../../plugins/symbols/pe'],
  'link_with': [lookup, perf_writer],
}

mutations_env = test_env
mutations_env.append('LSAN_OPTIONS', 'suppressions="@0@"'.format(meson.current_source_dir() / 'leaks.supp'), separator: ':')
test(
  'mutations',
  executable(
    'test-mutations',
    'test-mutations.c',
    fuzz_sources,
    c_args: '-DINPUTS="@0@"'.format(meson.current_source_dir().replace('\\', '/') / 'inputs'),
    dependencies: [perf_writer_deps, etl_writer_dep],
    kwargs: fuzz_options,
  ),
  kwargs: c_test_options + {'env': mutations_env},
)

# Outside a build for fuzzing it is only compiled, which keeps it in step and in the linter's sight.
if adwaita.found()
  build_target(
    'fuzz',
    fuzz_sources,
    'libfuzzer.c',
    'markdown.c',
    '../../app/gui/help/markdown.c',
    '../../app/gui/widgets/widgets.c',
    target_type: get_option('fuzzing') ? 'executable' : 'static_library',
    build_by_default: get_option('fuzzing'),
    c_args: '-DFUZZ_MARKDOWN',
    link_args: '-fsanitize=fuzzer',
    dependencies: [perf_writer_deps, etl_writer_dep, adwaita, dependency('md4c')],
    kwargs: fuzz_options,
  )
endif
