plugins += shared_library('microprofile', 'dump.c', 'plugin.c', 'script.c', dependencies: hotloupe_dep, kwargs: plugin_options)
