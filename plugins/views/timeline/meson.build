timeline_charts_dep = declare_dependency(
  sources: files('charts.c', 'events.c', 'states.c', 'survey.c', 'tracks.c'),
  include_directories: include_directories('.'),
  dependencies: libm,
)

plugins += shared_library(
  'timeline',
  'draw.c',
  'input.c',
  'plugin.c',
  'view.c',
  'wakes.c',
  dependencies: [hotloupe_dep, timeline_charts_dep, frame_list_dep.partial_dependency(includes: true)],
  kwargs: plugin_options,
)
