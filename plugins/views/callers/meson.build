plugins += shared_library('callers', 'callers.c', dependencies: hotloupe_dep, kwargs: plugin_options)
