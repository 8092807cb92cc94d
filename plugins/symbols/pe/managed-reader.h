/* The symbol reader that gives lines to .NET methods. */
#pragma once

#include <hotloupe/hotloupe.h>

extern const HlSymbolReader managed_reader;
