test_env = environment()
test_env.set('G_DEBUG', 'fatal-warnings')
test_env.set('G_SLICE', 'always-malloc')
test_env.prepend('PYTHONPATH', meson.current_source_dir() / 'support')
test_env.set('PYTHONDONTWRITEBYTECODE', '1')
test_env.set('PYTHONUTF8', '1')
test_env.set('HOTLOUPE_TESTS_SYSTEM', host_machine.system())
test_env.set('HOTLOUPE_TESTS_LACK_ELF', have_elf ? '' : '1')
test_env.set('HOTLOUPE_TESTS_SANITIZED', get_option('b_sanitize') == 'none' ? '' : '1')
test_env.set('HOTLOUPE_TESTS_GRAMMARS', built_grammars)
test_env.set('HOTLOUPE_TESTS_WINDOW_PROBE', meson.current_build_dir() / 'gui/probe')
test_env.set('LC_ALL', 'C.UTF-8')
# Up to GCC 13, the sanitizers take a plugin's thread-local block that happens to lie 16 bytes into a
# page for one with the header of glibc 2.19, and crash on it at exit.
test_env.set(
  'LSAN_OPTIONS',
  'intercept_tls_get_addr=0',
  'print_suppressions=0',
  'suppressions="@0@"'.format(meson.current_source_dir() / 'support/leaks.supp'),
  separator: ':',
)
# Nothing of the user's own gets in, and no test reaches a symbol server.
test_env.set('XDG_DATA_HOME', meson.current_build_dir() / 'no-data')
test_env.set('HOTLOUPE_PLUGIN_PATH', '')
test_env.set('DEBUGINFOD_URLS', '')
test_env.set('_NT_SYMBOL_PATH', '')
test_env.set('GIO_USE_PROXY_RESOLVER', 'dummy')
test_env.set('XDG_CACHE_HOME', meson.current_build_dir() / 'no-cache')
test_env.set('PERF_BUILDID_DIR', meson.current_build_dir() / 'no-cache')
test_env.set('XDG_CONFIG_HOME', meson.current_build_dir() / 'no-config')

support_dep = declare_dependency(
  link_with: static_library('support', 'support/support.c', dependencies: hotloupe_dep),
  include_directories: 'support',
  sources: windows_resources, # for the programs' code page
  dependencies: hotloupe_dep,
)

# For test(NAME, PROGRAM, kwargs: c_test_options), where PROGRAM uses GLib's test framework.
c_test_options = {'env': test_env, 'depends': plugins, 'protocol': 'tap', 'timeout': 120}

subdir('cli')
subdir('saved')
subdir('code')
subdir('core')
subdir('importers')
subdir('install')
subdir('plugins')
subdir('probe')
subdir('record')
subdir('scripts')
subdir('symbols')
subdir('views')
if adwaita.found() and not is_windows
  subdir('gui')
endif
subdir('benchmarks') # these two use the others' writers and probes
subdir('fuzz')

test('translatable', find_program('check-translatable.py'))
test('manual', find_program('check-manual.py'))
