/* Reads `meta`: versions, units, categories and the schemas of markers. */
#pragma once

#include "document.h"

/* Schemas are added to `schemas`, since those of one process also serve the others. */
void ff_meta_read(FfParser *parser, FfMeta *meta, GHashTable *schemas);
