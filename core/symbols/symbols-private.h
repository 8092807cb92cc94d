/* What the files of symbols/ share. */
#pragma once

#include "base/base.h"

#include <hotloupe-host/symbolizer.h>

/* One link of an address's chain, as a reader gave it, with its name demangled. */
typedef struct {
    uint32_t address_index;
    HlSymbol symbol;
} HlLink;

/* What the readers found for one module. It does not change once the symbolizer has it. */
typedef struct {
    HlStrings *strings;
    HlSymbolState state;
    GArray *places;    /* HlPlace */
    GArray *addresses; /* uint64_t, ascending */
    GArray *links;     /* HlLink, by address, outermost first */
} HlFindings;

/* Runs the readers for one module. `addresses` is sorted and kept. */
HlFindings *hl_findings_gather(const HlRegistry *registry, const HlModule *module,
                               const char *const *folders, GArray *addresses,
                               GCancellable *cancellable);
void hl_findings_free(HlFindings *findings);
const HlLink *hl_findings_get_chain(const HlFindings *findings, uint64_t address, uint32_t *count);

/* Whether a reader could name the frame, and the address that it would be asked about. */
bool hl_frame_needs_reader(const HlProfile *profile, const HlFrame *frame);
uint64_t hl_frame_get_lookup_address(const HlFrame *frame);

typedef struct {
    GArray *addresses;    /* that need a reader; NULL if none do */
    HlFindings *findings; /* NULL while pending */
    bool claimed;         /* a thread has taken it on */
    bool has_names;       /* the trace names some of its frames */
} HlModuleWork;

struct HlSymbolizer {
    HlProfile *profile;
    const HlRegistry *registry;
    GStrv folders;
    bool inlines;

    GMutex lock; /* guards the members below */
    HlModuleWork *modules;
    uint32_t n_needed;
    uint32_t n_done;
    const char *in_hand;

    GMutex functions_lock; /* guards the members below, which only grow */
    HlStrings *strings;
    GArray *functions;        /* HlFunction */
    GHashTable *function_ids; /* module and name -> id */
    GHashTable *demangled;    /* a name in the trace -> its readable form */
};

GHashTable *hl_function_ids_new(void);

/* Whether frames that the trace marks as inlined are to be left out of stacks. */
bool hl_symbols_hides_inlines(const HlSymbols *symbols);
