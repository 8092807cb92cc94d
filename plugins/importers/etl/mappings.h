/* Tells the builder where images and .NET methods lay, and when. */
#pragma once

#include "binaries.h"

void etl_add_mappings(EtlJournal *journal, EtlBinaries *binaries, HlBuilder *builder);
