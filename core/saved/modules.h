/* The section of a .hotloupe file that holds each module's names and code. */
#pragma once

#include "saved/stream.h"
#include "symbols/saved-symbols.h"

/* Fills in a zeroed `saved`, whose text goes into `strings`. `frames` are the module's. False for
 * lack of memory. */
bool hl_saved_module_capture(HlSavedModule *saved, const HlSymbols *symbols, HlModuleId module,
                             const GArray *frames, bool with_code, HlStrings *strings,
                             GCancellable *cancellable);

void hl_pack_module(HlPacker *out, const HlSavedModule *module);
void hl_unpack_module(HlUnpacker *in, HlSavedModule *module);
