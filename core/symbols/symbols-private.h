/* What the files of symbols/ share. */
#pragma once

#include "base/base.h"
#include "symbols/function-table.h"
#include "symbols/groups.h"
#include "symbols/places.h"

#include <hotloupe-host/symbolizer.h>

/* One link of an address's chain, as a reader gave it, with its name demangled. */
typedef struct {
    uint32_t address_index;
    HlSymbol symbol;
} HlLink;

typedef struct {
    GChecksumType type;
    const char *digest;
    const char *url; /* where the file is to be had, or NULL */
    GBytes *text;    /* the file itself, or NULL; the findings own it */
} HlChecksum;

/* What the readers found for one module. It does not change once the symbolizer has it. */
typedef struct HlFindings {
    HlStrings *strings;
    struct HlFindings *lender; /* that owns the strings, or NULL */
    HlSymbolState state;
    uint32_t wanted_stores; /* a bit for each HlStoreKind in which a reader missed a file */
    GArray *places;         /* HlPlace */
    GArray *addresses;      /* uint64_t, ascending */
    GArray *links;          /* HlLink, by address, outermost first */
    GArray *frameless;      /* uint64_t, ascending; see frameless.c */
    int64_t built_at; /* when the first file that was used was written, in Unix seconds; or 0 */
    const char *download_failure; /* the first, as its address and its cause; or NULL */
    GHashTable *checksums;        /* source file -> HlChecksum */
    GPtrArray *texts;             /* GBytes, which those point to */
} HlFindings;

struct HlSymbolSearch {
    const HlModule *module;
    HlSymbolNeeds needs;
    GStrv folders;
    GStrv located; /* or NULL */
    HlArchive *archive;
    const GPtrArray *servers; /* that may be contacted, or NULL */
    HlSymbolizer *symbolizer; /* NULL in the search for an HlBinary */
    GCancellable *cancellable;
    HlFindings *findings;
};

/* Opens a file and offers it to the reader. */
bool hl_search_offer_path(HlSymbolSearch *search, const HlWantedFile *wanted, const char *path,
                          const char *place);

/* `wanted` has a key, and a name that is safe in a path. */
bool hl_search_download(HlSymbolSearch *search, const HlWantedFile *wanted, const HlServer *server);

/* The same, where the URL has `request`, which is escaped, in place of the name. For a host of
 * source files, that is all that follows the host. */
bool hl_search_download_as(HlSymbolSearch *search, const HlWantedFile *wanted,
                           const HlServer *server, const char *request);

/* "https://host:port" for a URL of HTTP or HTTPS without a user's name, or else NULL. `rest` gets
 * what follows it. */
char *hl_url_dup_origin(const char *url, char **rest);

char *hl_store_dup_path(const char *store, const HlWantedFile *wanted);
char *hl_cache_dup_folder(const char *name);
char *hl_store_dup_cache(HlStoreKind kind);

/* The cached files that may be the wanted one. debuginfod's own client calls it `client_name`. */
GStrv hl_cache_list_copies(const HlWantedFile *wanted, const char *client_name);

/* Deletes the files that have gone unused longest, down to the limit. `newest` stays. */
void hl_cache_trim(const char *newest);

/* "a.pdb" -> "a.pd_" */
char *hl_store_dup_cabinet_name(const char *name);

bool hl_names_match_in_any_case(const char *a, const char *b);

/* The path of `name` in a folder, in the case that it has there. */
char *hl_folder_dup_child(const char *folder, const char *name);

/* Whether a path from a trace is absolute here, and names no other machine. */
bool hl_path_is_local(const char *path);

void hl_folders_add_from_environment(GStrvBuilder *folders);

HlFindings *hl_findings_new(void);

/* With no addresses yet, and otherwise as `model`. Its text goes to the strings of `lender`. */
HlFindings *hl_findings_new_like(const HlFindings *model, HlFindings *lender);
HlFindings *hl_findings_ref(HlFindings *findings);

static inline bool hl_reader_suits(const HlSymbolReader *reader, const HlModule *module)
{
    return reader->reads_bytecode == (module->address_kind == HL_ADDRESS_BYTECODE);
}

/* Offers the module to each reader, and returns the state of the one that takes it, or NULL. The
 * search's findings get the outcome. */
void *hl_findings_open(const HlRegistry *registry, HlSymbolSearch *search, bool checks_frames,
                       const HlComponent **reader);

/* The rest of hl_findings_gather(). It closes `state`, which may be NULL. */
HlFindings *hl_findings_complete(HlSymbolSearch *search, const HlComponent *reader, void *state,
                                 GArray *addresses, const GArray *leaves);

/* Runs the readers for one module. `addresses` are ascending and distinct. So are `leaves`, those
 * of them to check for a frame, which may be NULL. */
HlFindings *hl_findings_gather(HlSymbolSearch *search, GArray *addresses, const GArray *leaves);

bool hl_module_may_hide_callers(const HlProfile *profile, const HlModule *module);
void hl_findings_find_frameless(HlFindings *findings, const HlModule *module, const GArray *leaves,
                                const HlSymbolReader *reader, void *state);

/* Whether a sample taken in this frame lacks its function's caller. */
bool hl_symbols_is_frameless(const HlSymbols *symbols, HlFrameId frame);
/* Has an opened reader name the findings' addresses. */
void hl_findings_resolve(HlFindings *findings, const HlSymbolReader *reader, void *state,
                         GCancellable *cancellable);
HlFindings *hl_lookup_get_findings(HlLookup *lookup);
void hl_findings_unref(HlFindings *findings);
const HlLink *hl_findings_get_chain(const HlFindings *findings, uint64_t address, uint32_t *count);

/* Whether a reader could name or place the frame, and the address that it would be asked about. */
bool hl_frame_needs_reader(const HlProfile *profile, const HlFrame *frame, uint64_t *address);

/* Its instruction, which for a return address is the call. */
uint64_t hl_frame_get_lookup_address(const HlFrame *frame);

typedef struct {
    GArray *addresses;    /* that need a reader; NULL if none do */
    GArray *leaves;       /* those where samples were taken, if they may hide callers; else NULL */
    HlFindings *findings; /* the latest; NULL while pending */
    GPtrArray *servers;   /* that were asked for those findings, or NULL */
    GStrv located;        /* files that the user picked, or NULL */
    HlAttachment code;    /* its binary, once a code view has asked for it */
    bool is_due;          /* to be looked up, for the first time or again */
    bool is_claimed;      /* a thread has taken it on */
    bool has_names;       /* the trace names some of its frames */
} HlModuleWork;

struct HlSymbolizer {
    HlProfile *profile;
    const HlRegistry *registry;
    HlArchive archive;
    int has_run; /* atomic; until then, no binary may be opened */

    GMutex lock; /* guards the members below */
    GStrv user_folders;
    GVariant *source_map; /* or NULL */
    GPtrArray *located_folders;
    HlModuleWork *modules;
    GPtrArray *all_findings;
    GPtrArray *servers;
    GQueue downloads;     /* HlModuleWork */
    GCond work_changed;   /* the queue, or the number of modules in hand */
    GHashTable *failures; /* a server's URL -> how many of its last downloads failed */
    uint32_t n_claimed;
    uint32_t n_done;
    uint32_t n_looking; /* on this machine */
    uint32_t n_downloading;
    uint32_t generation;
    const char *in_hand;

    GMutex functions_lock; /* guards the members below */
    bool inlines;
    GStrv owner_choices; /* see owners.h */
    HlFunctionTable *functions;
    HlGroupTable groups;
    uint32_t n_groups_made;
    GHashTable *demangled; /* a name in the trace -> the functions that it names, as GStrv */
    GHashTable *jit_names; /* a name of JIT code -> its HlJitName, or NULL */
};

GStrv hl_symbolizer_list_folders(HlSymbolizer *self);
int hl_compare_addresses(const void *a, const void *b);
void hl_addresses_sort_distinct(GArray *addresses);

const HlFindings *hl_symbols_get_findings(const HlSymbols *symbols,
                                          HlModuleId module); /* or NULL */

/* Whether frames that the trace marks as inlined are to be left out of stacks. */
bool hl_symbols_hides_inlines(const HlSymbols *symbols);

/* Numbers a function that only a compared file has. It is in the overlays that are made from then
 * on. Its ids are of this profile. */
HlFunctionId hl_symbols_add_function_of_other_run(HlSymbols *symbols, const HlFunction *function);

/* The same overlay, with every function that has been numbered since it was made. */
HlSymbols *hl_symbols_dup_latest(HlSymbols *symbols);

/* The same overlay, with these categories for its functions where they are not HL_CATEGORY_DEFAULT.
 */
HlSymbols *hl_symbols_dup_recolored(HlSymbols *symbols, const uint8_t *categories);
