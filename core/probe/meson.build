# The library that programs build in. It uses nothing of the rest, and is static so that a program
# needs no further file.
probe_sources = files(
  'control.c',
  'gpu-direct3d.c',
  'gpu-opengl.c',
  'gpu-vulkan.c',
  'gpu.c',
  'history.c',
  'linux.c',
  'names.c',
  'overlay.c',
  'peers.c',
  'rings.c',
  'stream.c',
  'timers.c',
  'windows.c',
)
probe_data_dir = data_dir / 'probe'
probe_in_one_file = custom_target(
  output: 'hotloupe-probe.c',
  input: ['internal.h', probe_sources],
  command: [find_program('join.py'), '@OUTPUT@', '@INPUT@'],
  install: true,
  install_dir: probe_data_dir,
)
install_data('hotloupe-probe.h', install_dir: probe_data_dir)
install_headers('hotloupe-probe.h', subdir: 'hotloupe-probe-1')
install_subdir('example', install_dir: probe_data_dir)

# As one object, it keeps the part that reads the environment, and its parts are inlined.
probe_libraries = is_windows ? ['-lws2_32', '-ladvapi32'] : ['-pthread']
libprobe = static_library('hotloupe-probe-1', probe_in_one_file, pic: true, install: true)
static_library('probe-parts', probe_sources) # for the compiler's and the linter's checks
probe_dep = declare_dependency(link_with: libprobe, include_directories: '.', link_args: probe_libraries)
import('pkgconfig').generate(
  name: 'Hotloupe probe',
  description: 'Times the scopes and frames of a program for the Hotloupe profile viewer',
  filebase: 'hotloupe-probe-1',
  libraries: ['-L${libdir}', '-lhotloupe-probe-1', probe_libraries],
  subdirs: 'hotloupe-probe-1',
)
