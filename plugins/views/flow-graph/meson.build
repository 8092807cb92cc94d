graphviz = dependency('libgvc', required: get_option('graphviz'), include_type: 'system')

if graphviz.found()
  # The tests check the geometry through this.
  flow_layout_dep = declare_dependency(
    link_with: static_library(
      'flow-layout',
      'dot.c',
      'layers.c',
      'layout.c',
      'merge.c',
      'route.c',
      dependencies: [hotloupe_dep, graphviz, libm],
      gnu_symbol_visibility: 'hidden',
    ),
    include_directories: '.',
  )
  plugins += shared_library(
    'flow-graph',
    'camera.c',
    'page.c',
    'paint.c',
    'plugin.c',
    'view.c',
    dependencies: [hotloupe_dep, flow_layout_dep, libm],
    kwargs: plugin_options,
  )
endif
