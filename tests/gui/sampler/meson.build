# The tests load every plugin of its folder.
sampler_plugin = shared_module('sampler', 'sampler.c', dependencies: hotloupe_dep)
