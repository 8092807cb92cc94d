# All plugins are installed in one folder, where importers have the names perf and heaptrack. So the
# recorders are named unlike their folders, and are built here, where they are found.
system_recorder = is_windows ? 'wpr' : 'perf'
subdir(system_recorder)
plugins += shared_library(
  system_recorder + '-recorder',
  recorder_sources,
  dependencies: recording_common_dep,
  kwargs: plugin_options,
)

if not is_windows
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
