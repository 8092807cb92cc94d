plugins += shared_library('lines', 'lines.c', dependencies: side_metrics_dep, kwargs: plugin_options)
