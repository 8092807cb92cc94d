project(
  'hotloupe',
  'c',
  version: '1.0.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=c11', 'warning_level=2', 'buildtype=debugoptimized', 'pkgconfig.relocatable=true'],
)

app_id = 'org.hotloupe.Hotloupe'
cc = meson.get_compiler('c')
libm = cc.find_library('m', required: false)
is_windows = host_machine.system() == 'windows'

add_project_arguments(
  '-DGETTEXT_PACKAGE="hotloupe"',
  '-DHL_VERSION="@0@"'.format(meson.project_version()),
  '-DGLIB_VERSION_MIN_REQUIRED=GLIB_VERSION_2_74',
  '-DGLIB_VERSION_MAX_ALLOWED=GLIB_VERSION_2_74',
  cc.get_supported_arguments(
    '-fno-semantic-interposition',
    '-Wformat=2',
    '-Wmissing-prototypes',
    '-Wshadow',
    '-Wstrict-prototypes',
    '-Wundef',
    '-Wvla',
    '-Wwrite-strings',
    '-Wno-missing-field-initializers',
    '-Wno-unused-parameter',
  ),
  language: 'c',
)

if get_option('fuzzing')
  add_project_arguments('-fsanitize=fuzzer-no-link', '-fno-sanitize-recover=all', language: 'c')
endif

# Installed files find each other by relative paths, so that the tree can be moved.
data_dir = get_option('datadir') / 'hotloupe'
doc_dir = get_option('datadir') / 'doc' / 'hotloupe'
plugin_dir = get_option('libdir') / 'hotloupe' / 'plugins'
extension_dir = get_option('libdir') / 'hotloupe' / 'extensions'
grammar_dir = get_option('libdir') / 'hotloupe' / 'grammars'
built_grammars = get_option('grammars') != '' ? get_option('grammars') : meson.project_source_root() / 'data/grammars'
up = {}
foreach folder : ['bindir', 'libdir']
  steps = []
  foreach part : get_option(folder).split('/')
    steps += '..'
  endforeach
  up += {folder: '/'.join(steps)}
endforeach
library_to_prefix = up[is_windows ? 'bindir' : 'libdir']
program_rpath = '$ORIGIN' / up['bindir'] / get_option('libdir')

adwaita = dependency('libadwaita-1', version: '>= 1.2', required: get_option('gui'))

product_extras = []
subdir('core')
subdir('plugins')
subdir('data')
subdir('app')
subdir('docs')
subdir('po')
product_extras += [compiled_schema, translations[0]]
# What build-aux/run needs, which is all but the tests.
alias_target('product', hotloupe_cli, plugins, product_extras)

if get_option('tests')
  subdir('tests')
endif
