# Tests of the real window, each on an Xvfb of its own. A failure leaves a screenshot in the build
# folder.
subdir('probe')
subdir('sampler')
window_needs = [plugins, compiled_schema, window_probe]
window_options = {'suite': 'gui', 'env': test_env, 'depends': window_needs, 'timeout': 240, 'priority': 1}

phases = executable(
  'phases',
  'phases.c',
  c_args: '-fno-omit-frame-pointer',
  override_options: ['b_sanitize=none', 'optimization=0'],
)
drag_source = executable(
  'drag-source',
  'drag-source.c',
  dependencies: adwaita,
  override_options: ['b_sanitize=none'],
)
foreach name : ['filters', 'opening', 'recording', 'steps'] + (have_elf ? ['code'] : []) + (libsoup.found() ? ['hosts', 'symbols'] : [])
  test(
    'window-' + name,
    find_program('test-window.py'),
    args: [hotloupe_gui, hotloupe_cli, phases, drag_source, name],
    kwargs: window_options,
  )
endforeach

test(
  'layout',
  executable('test-layout', 'test-layout.c', gui_layout_sources, dependencies: public_deps),
  suite: 'gui',
  kwargs: c_test_options,
)

if host_machine.system() == 'linux'
  test(
    'window-layers',
    find_program('../../build-aux/check-layers.py'),
    args: ['--no-circles', hotloupe_gui.full_path() + '.p', 'meson-generated', gui_layers], # resources come first
    suite: 'gui',
    depends: hotloupe_gui,
  )
endif

test(
  'markdown',
  find_program('on-display.py'),
  args: executable(
    'test-markdown',
    'test-markdown.c',
    '../../app/gui/help/markdown.c',
    '../../app/gui/widgets/widgets.c',
    c_args: '-DINPUTS="@0@"'.format(meson.project_source_root().replace('\\', '/') / 'tests/fuzz/inputs/markdown'),
    include_directories: '../../app/gui',
    dependencies: [hotloupe_dep, adwaita, dependency('md4c')],
  ),
  suite: 'gui',
  env: test_env,
  timeout: 120,
)

probe_view = shared_module('probe-view', 'probe-view.c', dependencies: hotloupe_dep)
foreach name, script : {
  'panes': 'panes',
  'layouts': 'panes',
  'frames': 'panes',
  'collections': 'panes',
  'pivot': 'pivot',
  'events': 'events',
  'copy': 'export',
  'export': 'export',
  'losses': 'export',
}
  test(
    'window-' + name,
    find_program('test-' + script + '.py'),
    args: [hotloupe_gui, hotloupe_cli, probe_view, name],
    kwargs: window_options,
  )
endforeach

foreach script, names : {
  'traces': ['archive', 'change', 'editing', 'order', 'reload'],
  'own-code': have_elf ? ['first-screen', 'inlines', 'owners'] : [],
  'again': have_elf ? ['again', 'again-later', 'again-closed', 'baselines'] : [],
}
  foreach name : names
    test(
      'window-' + name,
      find_program('test-' + script + '.py'),
      args: [hotloupe_gui, hotloupe_cli, name],
      kwargs: window_options,
    )
  endforeach
endforeach

foreach name : ['pointer', 'state', 'numbers', 'exporter', 'importer', 'tooltips']
  test(
    'window-' + name,
    find_program('test-sampler.py'),
    args: [hotloupe_gui, sampler_plugin, name],
    kwargs: window_options,
  )
endforeach

test(
  'window-frozen',
  find_program('test-frozen.py'),
  args: [hotloupe_gui, hotloupe_cli],
  kwargs: window_options,
)

test(
  'window-saving',
  find_program('test-saving.py'),
  args: [hotloupe_gui, hotloupe_cli],
  kwargs: window_options,
)

test(
  'window-plugins',
  find_program('test-plugins.py'),
  args: [hotloupe_gui, hotloupe_cli, plugin_fixtures[1]],
  kwargs: window_options,
)

test(
  'window-example',
  find_program('test-example.py'),
  args: meson.project_build_root(),
  suite: 'gui',
  env: test_env,
  depends: [hotloupe_gui, window_needs],
  timeout: 240,
  is_parallel: false, # `meson install` writes a log in the build folder, as the install test's does
)

if dependency('gl', required: false).found() and get_option('b_sanitize') == 'none'
  test(
    'probe-example',
    find_program('test-swarm.py'),
    args: meson.project_build_root(),
    suite: 'install',
    env: test_env,
    depends: [libprobe, window_needs],
    timeout: 240,
    is_parallel: false, # as above
  )
endif

foreach name : ['help', 'reader', 'reader-sampler'] + (have_elf ? ['reader-code'] : [])
  test(
    'window-' + name,
    find_program('test-access.py'),
    args: [hotloupe_gui, hotloupe_cli, phases, name, sampler_plugin],
    kwargs: window_options,
  )
endforeach

if have_elf
  test(
    'window-record',
    find_program('test-record.py'),
    args: [hotloupe_gui, record_subject, pretend_recorder],
    kwargs: window_options,
  )
  foreach name : ['updates', 'places', 'keeping', 'closing']
    test(
      'window-live-' + name,
      find_program('test-live.py'),
      args: [hotloupe_gui, hotloupe_cli, record_subject, name],
      kwargs: window_options,
    )
  endforeach
endif

# A sanitizer needs far more address space than this leaves. `.ci/full damage` runs its other case.
if get_option('b_sanitize') == 'none'
  test(
    'window-memory',
    find_program('test-memory.py'),
    args: [hotloupe_gui, 'running_out'],
    suite: 'memory',
    env: test_env,
    depends: window_needs,
    timeout: 240,
  )
endif
