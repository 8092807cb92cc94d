/* Where source files have moved to since they were built. A map is a GVariant that lists pairs: the
 * start of recorded paths, and what takes its place on this machine. Earlier pairs go first. */
#pragma once

#include <hotloupe-host/symbolizer.h>

#define HL_SOURCE_MAP_TYPE "a(say)"

/* A floating copy of `map` that starts with what it teaches to find `recorded` at `path`. */
HL_API GVariant *hl_source_map_learn(GVariant *map, const char *recorded, const char *path);

/* Any call but the first counts as new findings, so that hl_analysis_load_symbols() then has views
 * look for their files again. */
HL_API void hl_symbolizer_set_source_map(HlSymbolizer *symbolizer, GVariant *map);
