/* Runs the symbol readers over a profile's modules and makes overlays of what they have found.
 * Any thread may call any of this. */
#pragma once

#include <hotloupe-host/load.h>
#include <hotloupe-host/servers.h>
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

HL_API const HlProfile *hl_symbolizer_get_profile(const HlSymbolizer *symbolizer);

/* These two are for the overlays that are made from now on. Each choice is '+' for the user's code
 * or '-' for others', followed by a folder, a namespace or a module. The last that fits wins. */
HL_API void hl_symbolizer_set_owners(HlSymbolizer *symbolizer, const char *const *choices);
HL_API void hl_symbolizer_set_inlines(HlSymbolizer *symbolizer, bool inlines);

/* The folder and the namespace of a function, as a choice names them. Each is NULL if
 * it has none. */
HL_API char *hl_function_dup_folder(const HlFunction *function);
HL_API char *hl_function_dup_namespace(const HlFunction *function);

/* Looks up every module that is due, heaviest first, on all cores, and returns when they are done.
 * It contacts no server. */
HL_API void hl_symbolizer_run(HlSymbolizer *symbolizer, GCancellable *cancellable);

/* The same, but it returns after `patience_us` at the latest. The readers then go on by themselves
 * until they are done or cancelled, and the next call waits for them. */
HL_API void hl_symbolizer_run_for(HlSymbolizer *symbolizer, int64_t patience_us,
                                  GCancellable *cancellable);

/* Each of these makes the modules that lack a file due again. A located file is offered to its own
 * module, and its folder to all. */
HL_API void hl_symbolizer_set_folders(HlSymbolizer *symbolizer, const char *const *folders);
HL_API void hl_symbolizer_locate(HlSymbolizer *symbolizer, HlModuleId module, const char *path);

/* The located files as HlLocatedFile, oldest first, for the next read of the same trace. */
HL_API GArray *hl_symbolizer_list_located(HlSymbolizer *symbolizer);
HL_API void hl_symbolizer_locate_all(HlSymbolizer *symbolizer, const GArray *located);

typedef struct {
    HlModuleId id;
    int64_t self;
    int64_t widest; /* the largest total of any of its functions */
} HlRankedModule;

/* Replaces the queue of downloads by those `modules`, of HlRankedModule, that these servers have
 * not been asked about and might help. Returns whether there are any. */
HL_API bool hl_symbolizer_queue_downloads(HlSymbolizer *symbolizer, GPtrArray *servers,
                                          const GArray *modules);

/* Works through that queue, several modules at once, and returns when it is empty. */
HL_API void hl_symbolizer_download(HlSymbolizer *symbolizer, GCancellable *cancellable);

typedef struct {
    uint32_t done; /* modules, since there was last nothing to do */
    uint32_t total;
    const char *in_hand; /* the name of one being looked up, or NULL */
    bool is_downloading;
    uint32_t generation; /* rises with each module's new findings */
} HlSymbolProgress;

HL_API HlSymbolProgress hl_symbolizer_get_progress(HlSymbolizer *symbolizer);

/* An overlay of all that is known now. Before any run, it has the names inside the trace. */
HL_API HlSymbols *hl_symbolizer_dup_symbols(HlSymbolizer *symbolizer);

HL_API HlSymbols *hl_symbols_ref(HlSymbols *symbols);
HL_API void hl_symbols_unref(HlSymbols *symbols);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlSymbols, hl_symbols_unref)

HL_API HlProfile *hl_symbols_get_profile(const HlSymbols *symbols);
HL_API HlSymbolizer *hl_symbols_get_symbolizer(const HlSymbols *symbols);

/* That of HlSymbolProgress when the overlay was made. */
HL_API uint32_t hl_symbols_get_generation(const HlSymbols *symbols);

/* Whether a reader missed a file of the module that a server of this kind might have. */
HL_API bool hl_symbols_wants_server(const HlSymbols *symbols, HlModuleId module, HlStoreKind kind);

/* Every place tried for a module, in order. */
HL_API const HlPlace *hl_symbols_get_places(const HlSymbols *symbols, HlModuleId module,
                                            uint32_t *count);
