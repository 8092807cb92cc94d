plugins += shared_library('trace-event', 'events.c', 'plugin.c', 'samples.c', dependencies: cpu_profile_dep, kwargs: plugin_options)
