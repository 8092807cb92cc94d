/* Runs the symbol readers over a profile's modules and makes overlays of what they have found.
 * Any thread may call any of this. */
#pragma once

#include <hotloupe-host/registry.h>
#include <hotloupe/symbols.h>

typedef struct HlSymbolizer HlSymbolizer;

typedef struct {
    const char *place;
    HlPlaceOutcome outcome;
    const char *reason; /* or NULL */
} HlPlace;

/* `folders` are the user's symbol folders, or NULL. The registry must outlive the symbolizer. */
HL_API HlSymbolizer *hl_symbolizer_new(HlProfile *profile, const HlRegistry *registry,
                                       const char *const *folders, bool inlines);
HL_API HlSymbolizer *hl_symbolizer_ref(HlSymbolizer *symbolizer);
HL_API void hl_symbolizer_unref(HlSymbolizer *symbolizer);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlSymbolizer, hl_symbolizer_unref)

/* Looks up every module that is still pending, heaviest first, on all cores, and returns when they
 * are done. */
HL_API void hl_symbolizer_run(HlSymbolizer *symbolizer, GCancellable *cancellable);

/* How many of the modules that need a reader are done, and the name of one in hand, or NULL. */
HL_API const char *hl_symbolizer_get_progress(HlSymbolizer *symbolizer, uint32_t *done,
                                              uint32_t *total);

/* An overlay of all that is known now. Before any run, it has the names inside the trace. */
HL_API HlSymbols *hl_symbolizer_dup_symbols(HlSymbolizer *symbolizer);

HL_API HlSymbols *hl_symbols_ref(HlSymbols *symbols);
HL_API void hl_symbols_unref(HlSymbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlSymbols, hl_symbols_unref)

HL_API HlProfile *hl_symbols_get_profile(const HlSymbols *symbols);

/* Every place tried for a module, in order. */
HL_API const HlPlace *hl_symbols_get_places(const HlSymbols *symbols, HlModuleId module,
                                            uint32_t *count);
