/* Keeps an analysis supplied with symbols: runs the readers and the downloads in the background,
 * and hands over an overlay now and then. */
#pragma once

#include <hotloupe-host/analysis.h>

typedef struct HlSymbolLoader HlSymbolLoader;

/* `deliver` gets each new overlay, or NULL when only the loader's own state has changed. */
HlSymbolLoader *hl_symbol_loader_new(HlAnalysis *analysis, HlSymbolizer *symbolizer,
                                     void (*deliver)(HlAnalysis *analysis, HlSymbols *symbols));
void hl_symbol_loader_free(HlSymbolLoader *loader);

void hl_symbol_loader_look_up(HlSymbolLoader *loader);
void hl_symbol_loader_set_servers(HlSymbolLoader *loader, GPtrArray *servers);

/* Call it whenever a question has been answered or has failed, for downloads to follow the filter.
 */
void hl_symbol_loader_follow(HlSymbolLoader *loader, HlChanges changes);
