# Run these with `meson test -C build --benchmark`. with-recording.py says what they measure on.
if have_elf
  commands = {
    'loading': [files('loading.py'), hotloupe_cli],
    'interaction': [executable('interaction', 'interaction.c', dependencies: hotloupe_dep)],
    # Speed counts only if the answer is right.
    'self-counts': [files('../symbols/test-perf-report.py'), hotloupe_cli],
  }
  foreach name, command : commands
    benchmark(
      name,
      find_program('with-recording.py'),
      args: [meson.current_build_dir() / 'recording', command],
      # Not test_env, whose checking allocator is slower than the one that users get.
      env: {
        'DEBUGINFOD_URLS': '',
        'HOTLOUPE_PLUGIN_PATH': '',
        'PYTHONDONTWRITEBYTECODE': '1',
        'XDG_DATA_HOME': meson.current_build_dir() / 'no-data',
      },
      depends: plugins,
      timeout: 600,
      verbose: true,
    )
  endforeach
endif
