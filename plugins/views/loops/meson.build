plugins += shared_library('loops', 'plugin.c', dependencies: hotloupe_dep, kwargs: plugin_options)
