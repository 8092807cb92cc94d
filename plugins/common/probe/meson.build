# The files and connections of the probe that programs build in.
probe_options = {'dependencies': hotloupe_dep, 'gnu_symbol_visibility': 'hidden', 'pic': true}
probe_reader_dep = declare_dependency(
  include_directories: '..',
  link_with: static_library('probe-reader', 'beside.c', 'reader.c', kwargs: probe_options),
)
probe_link_dep = declare_dependency(
  include_directories: '..',
  link_with: static_library('probe-link', 'link.c', kwargs: probe_options),
)
