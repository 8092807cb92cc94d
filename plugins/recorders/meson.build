# Each system has its own recorder, which is the default as long as its file's name comes first. All
# plugins are installed in one folder, where an importer has the name perf. So these are named unlike
# their folders, and are built here, where they are found.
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
  subdir('jfr')
  plugins += shared_library('recorder-for-java', jfr_recorder_sources, dependencies: recording_common_dep, kwargs: plugin_options)
endif
