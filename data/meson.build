install_data('icons' / app_id + '.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')
install_data('icons' / app_id + '-symbolic.svg', install_dir: get_option('datadir') / 'icons/hicolor/symbolic/apps')

# What a freedesktop.org desktop learns of Hotloupe, with the translations merged in.
if not is_windows
  install_man('man/hotloupe-cli.1')
endif
if adwaita.found() and not is_windows
  install_man('man/hotloupe.1')
  desktop_files = []
  foreach input, made : {
    '.desktop.in': ['.desktop', 'desktop', 'applications'],
    '.metainfo.xml.in': ['.metainfo.xml', 'xml', 'metainfo'],
    '.mime.xml.in': ['.xml', 'xml', 'mime/packages'],
  }
    desktop_files += import('i18n').merge_file(
      input: app_id + input,
      output: app_id + made[0],
      type: made[1],
      po_dir: meson.project_source_root() / 'po',
      install: true,
      install_dir: get_option('datadir') / made[2],
    )
  endforeach
  import('gnome').post_install(
    glib_compile_schemas: true,
    gtk_update_icon_cache: find_program('gtk4-update-icon-cache', 'gtk-update-icon-cache', required: false).found(),
    update_desktop_database: find_program('update-desktop-database', required: false).found(),
    update_mime_database: find_program('update-mime-database', required: false).found(),
  )
endif

# The program reads a compiled copy of its own, so that it runs from any place with no step after
# installing. The source goes where `gsettings` looks.
schema = files(app_id + '.gschema.xml')
install_data(schema, install_dir: get_option('datadir') / 'glib-2.0/schemas')
compiled_schema = custom_target(
  output: 'gschemas.compiled',
  depend_files: schema,
  command: [find_program('glib-compile-schemas'), '--strict', '--targetdir=@OUTDIR@', meson.current_source_dir()],
  install: true,
  install_dir: data_dir,
)

install_data('categories.ini', 'owners.ini', 'waits.ini', install_dir: data_dir)

# Whatever build-aux/grammars has built by the time of installing.
install_subdir(built_grammars, install_dir: grammar_dir, strip_directory: true, exclude_files: '.gitignore')

subdir('sample')
