# Each plugin is a module of its own that sees only the public headers. Its folder's meson.build
# calls shared_library(FOLDER_NAME, ..., kwargs: plugin_options) and adds the result to `plugins`.
# A shared_library, unlike a shared_module, must link with no symbol left undefined.
plugin_options = {
  'name_prefix': '',
  'gnu_symbol_visibility': 'hidden',
  'install': true,
  'install_dir': plugin_dir,
  'install_rpath': '$ORIGIN/../..',
}
plugins = []

subdir('common')
subdir('importers')
subdir('decoders')
subdir('recorders')
subdir('symbols')
subdir('views')
