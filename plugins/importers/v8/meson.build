plugins += shared_library('v8', 'v8.c', dependencies: hotloupe_dep, kwargs: plugin_options)
