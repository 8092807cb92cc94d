# All plugins are installed in one folder, where importers have the names perf and heaptrack. So the
# recorders are named unlike their folders, and are built here, where they are found.
system_recorder = is_windows ? 'wpr' : 'perf'
subdir(system_recorder)
plugins += shared_library(
  system_recorder + '-recorder',
  recorder_sources,
  dependencies: [recording_common_dep, probe_link_dep],
  kwargs: plugin_options,
)

plugins += shared_library(
  'probe-recorder',
  'probe/plugin.c',
  is_windows ? 'wpr/program.c' : [],
  dependencies: [recording_common_dep, probe_link_dep],
  kwargs: plugin_options,
)

if not is_windows
  # It runs inside the user's JVM. Its ending keeps it from being taken for a plugin, and without
  # debug information its code is not taken for the user's.
  has_jdk = add_languages('java', native: false, required: get_option('java'))
  if has_jdk and meson.get_compiler('java').version().version_compare('>= 9')
    plugins += shared_library(
      'hotloupe-java',
      java_agent_sources,
      name_prefix: '',
      name_suffix: 'agent',
      include_directories: '../common',
      dependencies: dependency('jni', include_type: 'system'),
      gnu_symbol_visibility: 'hidden',
      override_options: ['b_sanitize=none', 'b_coverage=false', 'debug=false'],
      install: true,
      install_dir: plugin_dir,
    )
  endif

  subdir('py-spy')
  plugins += shared_library('py-spy-recorder', py_spy_sources, dependencies: recording_common_dep, kwargs: plugin_options)
  subdir('jfr') # its name comes after perf's, which keeps that the default
  plugins += shared_library('recorder-for-java', jfr_recorder_sources, dependencies: recording_common_dep, kwargs: plugin_options)
  subdir('heaptrack')
  plugins += shared_library(
    'heaptrack-recorder',
    heaptrack_sources,
    dependencies: recording_common_dep,
    kwargs: plugin_options,
  )
endif
