
api_tool = find_program('../build-aux/api.py')

custom_target(
  output: 'api.html',
  command: [api_tool, 'reference', '@OUTPUT@'],
  depends: libhotloupe, # which is rebuilt whenever a header changes
  install: true,
  install_dir: doc_dir,
)
install_subdir('.', exclude_files: 'meson.build', install_dir: doc_dir, strip_directory: true)
install_subdir('../plugins/example', install_dir: doc_dir)
