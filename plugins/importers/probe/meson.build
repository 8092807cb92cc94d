plugins += shared_library('probe', 'plugin.c', dependencies: [hotloupe_dep, probe_reader_dep], kwargs: plugin_options)
