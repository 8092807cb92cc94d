heaptrack_sources = files('heaptrack.c')
