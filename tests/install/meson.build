test(
  'install',
  find_program('test-install.py'),
  args: [meson.project_build_root(), hotloupe_cli],
  env: test_env,
  depends: plugins,
  timeout: 120,
)

if host_machine.system() == 'linux'
  test(
    'layers',
    find_program('../../build-aux/check-layers.py'),
    args: [libhotloupe.full_path() + '.p', core_layers],
    depends: libhotloupe,
  )
  test('abi', find_program('test-abi.py'), args: libhotloupe, env: test_env, timeout: 120)
endif

if adwaita.found() and not is_windows
  test(
    'desktop',
    find_program('test-desktop.py'),
    args: [hotloupe_cli, hotloupe_gui, desktop_files],
    env: test_env,
    depends: [plugins, compiled_schema],
    timeout: 120,
  )
endif
