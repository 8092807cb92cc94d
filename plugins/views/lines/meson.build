plugins += shared_library('lines', 'lines.c', dependencies: hotloupe_dep, kwargs: plugin_options)
