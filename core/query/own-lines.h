/* The rows of hotloupe/own-lines.h, for samples that no snapshot has. */
#pragma once

#include <hotloupe/own-lines.h>

/* The samples are of the symbols' profile. NULL if memory runs out. */
GPtrArray *hl_own_lines_new(const HlSymbols *symbols, const HlSamples *samples);
