# The icon, version and manifest that both programs carry on Windows.
windows_resources = []
if is_windows
  icon = custom_target(
    input: meson.project_source_root() / 'data/icons' / app_id + '.svg',
    output: 'hotloupe.ico',
    command: [find_program('make-icon.py'), find_program('rsvg-convert'), '@INPUT@', '@OUTPUT@'],
  )
  windows_resources = import('windows').compile_resources(
    configure_file(
      input: 'hotloupe.rc.in',
      output: 'hotloupe.rc',
      configuration: {'version': meson.project_version(), 'numbers': meson.project_version().replace('.', ',')},
    ),
    depend_files: 'hotloupe.manifest',
    depends: icon,
    include_directories: include_directories('.'),
  )
endif
