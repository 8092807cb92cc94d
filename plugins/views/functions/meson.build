plugins += shared_library('functions', 'functions.c', dependencies: hotloupe_dep, kwargs: plugin_options)
