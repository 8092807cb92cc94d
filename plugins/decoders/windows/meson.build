plugins += shared_library('windows-events', 'kernel.c', dependencies: hotloupe_dep, kwargs: plugin_options)
