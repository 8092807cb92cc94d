# Recording, with the real perf on Linux and a stand-in for wpr.exe on Windows.
record_subject = executable(
  'subject',
  'subject.c',
  c_args: ['-fomit-frame-pointer', '-fno-optimize-sibling-calls'],
  dependencies: public_deps,
  override_options: ['b_sanitize=none', 'optimization=1'],
)
pretend_recorder = shared_module('pretend', 'pretend.c', name_prefix: '', dependencies: hotloupe_dep)
test(
  'record-plugin',
  find_program('test-plugin.py'),
  args: [hotloupe_cli, pretend_recorder],
  suite: 'cli',
  env: test_env,
  depends: plugins,
  timeout: 120,
)
if is_windows
  test(
    'record-wpr',
    find_program('test-wpr.py'),
    args: [hotloupe_cli, record_subject, executable('wpr', 'wpr.c', dependencies: public_deps), probe_subject],
    suite: 'cli',
    env: test_env,
    depends: plugins,
    timeout: 300,
  )
elif have_elf
  test(
    'record-perf',
    find_program('test-perf.py'),
    args: [hotloupe_cli, record_subject],
    suite: 'record',
    env: test_env,
    depends: plugins,
    timeout: 600,
    priority: 1,
  )
  test(
    'record-runtimes',
    find_program('test-runtimes.py'),
    args: hotloupe_cli,
    suite: 'record',
    env: test_env,
    depends: plugins,
    timeout: 300,
  )
  foreach name : ['go', 'heaptrack', 'jfr', 'py-spy', 'waits']
    test(
      'record-' + name,
      find_program('test-@0@.py'.format(name)),
      args: hotloupe_cli,
      suite: 'record',
      env: test_env,
      depends: plugins,
      timeout: 300,
    )
  endforeach
  if libsoup.found()
    test(
      'record-serve',
      find_program('test-serve.py'),
      args: [hotloupe_cli, record_subject],
      suite: 'record',
      env: test_env,
      depends: plugins,
      timeout: 240,
    )
  endif
endif
