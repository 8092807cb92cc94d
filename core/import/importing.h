/* The step that a file and a live trace have in common. */
#pragma once

#include "symbols/binary.h"

/* Gives the builder its options and its way to other files, and has the importer read. */
bool hl_run_importer(const HlComponent *importer, HlSource *source, HlBuilder *builder,
                     HlBinaryFinder *binaries, const HlOptions *options, GError **error);
