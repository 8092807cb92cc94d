plugins += shared_library('call-tree', 'call-tree.c', dependencies: hotloupe_dep, kwargs: plugin_options)
