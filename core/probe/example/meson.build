project('swarm', 'c', default_options: ['c_std=c11', 'buildtype=debugoptimized'])

executable(
  'swarm',
  'swarm.c',
  dependencies: [
    dependency('hotloupe-probe-1'),
    dependency('gl'),
    dependency('x11'),
    meson.get_compiler('c').find_library('m'),
  ],
)
