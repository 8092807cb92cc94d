install_data('icons' / app_id + '.svg', install_dir: get_option('datadir') / 'icons/hicolor/scalable/apps')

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

install_data('categories.ini', install_dir: data_dir)

# Whatever build-aux/grammars has built by the time of installing.
install_subdir('grammars', install_dir: grammar_dir, strip_directory: true, exclude_files: '.gitignore')

subdir('sample')
