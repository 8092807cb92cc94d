plugins += shared_library('compare', 'compare.c', dependencies: hotloupe_dep, kwargs: plugin_options)
