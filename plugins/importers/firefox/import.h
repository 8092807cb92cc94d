/* The importer of Firefox Profiler files. */
#pragma once

#include <hotloupe/plugin.h>

HlProbeScore ff_probe(const uint8_t *head, size_t length);
bool ff_import(HlSource *source, HlBuilder *builder, GError **error);
