core_sources = files(
  'base/base.c',
  'base/install.c',
  'base/jobs.c',
  'base/trie.c',
  'draw/canvas.c',
  'draw/palette.c',
  'draw/text.c',
  'io/callback-stream.c',
  'io/containers.c',
  'io/files.c',
  'io/line-reader.c',
  'io/source.c',
  'model/address-space.c',
  'model/builder-finish.c',
  'model/builder-frames.c',
  'model/builder-tasks.c',
  'model/builder.c',
  'model/categories.c',
  'model/format.c',
  'model/profile.c',
  'model/stack-queue.c',
  'plugin/load.c',
  'plugin/registry.c',
  'query/analysis.c',
  'query/filter.c',
  'query/kept.c',
  'query/paths.c',
  'query/quality.c',
  'query/search.c',
  'query/shape.c',
  'query/snapshot.c',
  'query/symbol-loader.c',
  'query/weights.c',
  'symbols/demangle.c',
  'symbols/download.c',
  'symbols/findings.c',
  'symbols/http.c',
  'symbols/names.c',
  'symbols/overlay.c',
  'symbols/search.c',
  'symbols/servers.c',
  'symbols/symbolizer.c',
  'table/escape.c',
  'table/print.c',
  'table/table.c',
  'view/options.c',
  'view/picture.c',
  'view/table-paint.c',
  'view/table-view.c',
  'view/table-work.c',
  'view/view.c',
)

core_include = include_directories('include')
public_deps = [dependency('gio-2.0', version: '>= 2.74'), dependency('pangocairo'), libm]
libsoup = dependency('libsoup-3.0', required: get_option('http'))
msys2_libiberty_dirs = is_windows ? [public_deps[0].get_variable('libdir') / 'binutils'] : []

libhotloupe = shared_library(
  'hotloupe-1',
  core_sources,
  c_args: [
    '-DHL_BUILDING_CORE',
    libsoup.found() ? '-DHL_HAVE_HTTP' : [],
    '-DHL_LIBRARY_TO_DATA="@0@"'.format(library_to_prefix / data_dir),
    '-DHL_LIBRARY_TO_LOCALE="@0@"'.format(library_to_prefix / get_option('localedir')),
    '-DHL_LIBRARY_TO_PLUGINS="@0@"'.format(library_to_prefix / plugin_dir),
  ],
  # Calls within the library bind to it directly, and libiberty's symbols stay inside.
  link_args: cc.get_supported_link_arguments('-Wl,-Bsymbolic-functions', '-Wl,--exclude-libs,ALL'),
  dependencies: [
    public_deps,
    dependency('gmodule-no-export-2.0'),
    dependency(is_windows ? 'gio-windows-2.0' : 'gio-unix-2.0'),
    dependency('libarchive'),
    libsoup,
    is_windows ? [] : dependency('dl'),
    cc.find_library('iberty', dirs: msys2_libiberty_dirs),
  ],
  include_directories: core_include,
  gnu_symbol_visibility: 'hidden',
  soversion: 0,
  install: true,
)

hotloupe_dep = declare_dependency(
  link_with: libhotloupe,
  include_directories: core_include,
  dependencies: public_deps,
)

configure_file(
  input: 'uninstalled.ini.in',
  output: 'uninstalled.ini',
  configuration: {'source': meson.project_source_root().replace('\\', '/')},
)
