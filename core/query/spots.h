/* Copies of places in code that own their text. */
#pragma once

#include <hotloupe/analysis.h>

HlSpot *hl_spot_copy(const HlSpot *spot);
void hl_spot_free(HlSpot *spot);
