frame_list_dep = declare_dependency(sources: files('frame-list.c'), include_directories: include_directories('.'))

plugins += shared_library(
  'frames',
  'plugin.c', 'view.c',
  dependencies: [hotloupe_dep, frame_list_dep],
  kwargs: plugin_options,
)
