plugins += shared_library('speedscope', 'speedscope.c', dependencies: hotloupe_dep, kwargs: plugin_options)
