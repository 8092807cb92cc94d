plugins += shared_library('summary', 'findings.c', 'plugin.c', dependencies: hotloupe_dep, kwargs: plugin_options)
