/* An HlCode joins two things that are made apart and cached apart: a listing, which comes from the
 * binary, and sites, which come from the stacks. */
#pragma once

#include "symbols/symbols-private.h"

#include <hotloupe/code.h>

/* --- module-code.c: a module's binary, kept open. Its users hold `lock`. --- */

typedef struct HlModuleCode {
    GMutex lock;
    const HlSymbolReader *reader;
    void *state; /* NULL if the binary was not found */
    HlCodeMap map;
    GQueue listings; /* HlListing, the last used first */

    /* What it was opened with. */
    bool was_tried;
    uint32_t generation;
    const HlFindings *findings;
    const GPtrArray *servers;
} HlModuleCode;

typedef enum {
    HL_FAULT_NONE,
    HL_FAULT_NO_FUNCTION,
    HL_FAULT_NO_ADDRESSES,
    HL_FAULT_NO_SYMBOLS_YET,
    HL_FAULT_NO_BINARY,
    HL_FAULT_PROCESSOR,
    HL_FAULT_NO_BOUNDS,
} HlCodeFault;

/* What is known before the binary is opened. `module` may be HL_NONE. */
HlCodeFault hl_module_check_code(const HlSymbols *symbols, HlModuleId id);

/* Locked, and opened if it can be. */
HlModuleCode *hl_module_code_lock(HlSymbolizer *symbolizer, HlModuleId module,
                                  GCancellable *cancellable);

bool hl_code_map_link(const HlCodeMap *map, uint64_t recorded, uint64_t *linked);

/* Adds the function, or the part of one, that holds a frame to ascending HlAddressRange. */
void hl_module_code_add_range(HlModuleCode *self, const HlFrame *frame, GArray *ranges);

/* The chains of linked addresses. Look them up with hl_module_code_get_chain(). */
HlFindings *hl_module_code_resolve(HlModuleCode *self, const GArray *addresses);
const HlLink *hl_module_code_get_chain(const HlModuleCode *self, const HlFindings *findings,
                                       uint64_t address, uint32_t *count);

/* --- decode.c --- */

typedef enum {
    HL_PROCESSOR_X86_64,
    HL_PROCESSOR_X86,
    HL_PROCESSOR_ARM64,
    HL_PROCESSOR_OTHER,
} HlProcessor;

HlProcessor hl_processor_parse(const char *architecture);

typedef struct HlDecoder HlDecoder;

/* NULL if capstone was built without the processor. */
HlDecoder *hl_decoder_new(HlProcessor processor, HlCodeFlags flags);
void hl_decoder_free(HlDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlDecoder, hl_decoder_free)

/* Always takes at least one byte. Kind, flags and target are right only in Intel's syntax. */
HlInstruction hl_decoder_read(HlDecoder *decoder, HlStrings *strings, const uint8_t *bytes,
                              size_t size, uint64_t address);
HlInstruction hl_describe_data(HlStrings *strings, const uint8_t *bytes, size_t size,
                               uint64_t address);

/* The place in memory that an x86 operand names outright, or 0. */
uint64_t hl_instruction_get_memory_address(const HlInstruction *instruction);

/* --- jump-tables.c --- */

typedef struct {
    uint64_t address;
    uint64_t base; /* a target is `base` + (entry << `shift`) */
    uint32_t entry_size;
    uint32_t shift;
    bool is_signed;
    uint32_t most_entries;
} HlJumpTable;

/* Looks for the table of the indirect jump that ends `instructions`. */
bool hl_jump_table_find(HlProcessor processor, const HlInstruction *instructions, uint32_t count,
                        HlJumpTable *table);

/* --- listing.c and graph.c --- */

typedef struct {
    uint64_t start;
    uint64_t end;
} HlAddressRange;

typedef struct {
    uint32_t from; /* an instruction */
    uint64_t to;
} HlJump;

/* Where a function is defined. */
typedef struct {
    const char *file;
    uint32_t line;
    uint32_t column;
} HlDefinition;

typedef struct {
    HlProcessor processor;
    HlCodeFlags flags;
    GArray *asked;    /* HlAddressRange: what it was made from */
    GArray *ranges;   /* those, and the parts that jumps lead to; ascending */
    GArray *segments; /* HlSegment */
    HlStrings *strings;
    GArray *instructions; /* HlInstruction */
    GArray *links;        /* HlCodeLink, which they point into */
    GArray *table_jumps;  /* HlJump, by instruction */
    GArray *blocks;       /* HlBlock */
    GArray *successors;   /* uint32_t, which they point into */
    GArray *loops;        /* HlLoop */
    GArray *definitions;  /* HlDefinition, for each link */
} HlListing;

/* For each GArray of ascending ranges a listing, from the module's cache or new; NULL for an empty
 * one. Fails if the processor's code cannot be decoded. */
bool hl_listings_get(HlModuleCode *module, const GPtrArray *range_lists, HlCodeFlags flags,
                     HlListing **listings);
void hl_listing_unref(HlListing *listing);
uint32_t hl_listing_find(const HlListing *listing, uint64_t address);

/* Fills in the blocks and the loops, and each instruction's `block` and `target_block`. */
void hl_listing_build_graph(HlListing *listing);

/* --- body-code.c --- */

/* The same for the body that a frame lies in, which must have its code. */
bool hl_body_list(const HlSymbols *symbols, HlFrameId frame, HlCodeFlags flags,
                  HlListing **listing);

/* --- sites.c: where a function is on the stacks --- */

/* In place of a called function. */
#define HL_SITE_RUNNING HL_NONE     /* the frame is the sample's own */
#define HL_SITE_OUTER (HL_NONE - 1) /* the function is also inlined further in on this frame */

typedef struct {
    HlFrameId frame;
    uint32_t link; /* the function's place in the frame's chain */
    HlFunctionId called;
} HlSite;

/* A set of sites is a row of a trie: the set of its parent, which comes before it, and one more.
 * Row 0 is the empty set. */
typedef struct {
    uint32_t parent;
    uint32_t site;
} HlSiteSet;

/* On a stack's set, if its own frame has the function. */
#define HL_SET_IS_RUNNING (UINT32_C(1) << 31)

typedef struct HlSites {
    HlFunctionId function;
    GArray *sites;      /* HlSite */
    GArray *sets;       /* HlSiteSet */
    uint32_t *of_stack; /* each stack's set; NULL if only running frames were gathered */
} HlSites;

void hl_sites_unref(HlSites *sites);

/* From the snapshot's cache, or new. NULL if memory runs out. */
HlSites *hl_sites_get(const HlSnapshot *snapshot, HlFunctionId function);

/* Set i + 1 holds just frames[i], running. */
HlSites *hl_sites_new_running(HlFunctionId function, const GArray *frames);

/* --- code.c --- */

struct HlCode {
    HlSnapshot *snapshot;
    HlFunctionId function;
    HlNodeId path;     /* that its samples are narrowed to; HL_NONE keeps none */
    HlThreadId thread; /* likewise; HL_NONE keeps all */
    HlModuleId module;
    const char *wanted_tier; /* while it is being made; or NULL */
    uint32_t body;           /* that is listed, as in HlFrame; or 0 */
    HlCodeFault fault;
    HlListing *listing;   /* NULL if there is a fault */
    uint8_t *is_own_link; /* for each of the listing's; NULL if the outermost is the function */

    HlSites *sites;
    int64_t *set_weights;        /* of the samples with each set or a larger one below it */
    uint32_t *site_instructions; /* or HL_NONE */
    bool is_recursive;           /* some set has several sites */
    GArray *lines;               /* HlCodeLine */
    HlCost cost;
    HlCost *instruction_costs;
    HlCost *block_costs;
    HlCost *loop_costs;
};

/* Whether a frame is in the binary that the listing is made from. */
bool hl_code_lists_frame(const HlCode *code, const HlFrame *frame);

/* --- costs.c --- */

void hl_code_weigh_all_lines(HlCode *code);
void hl_code_weigh_listing(HlCode *code);

/* Sums by a key for each site, which is below `n_keys` or HL_NONE. With `by_line`, inlined code is
 * not self. */
HlCost *hl_code_sum_by_key(const HlCode *code, const uint32_t *keys, uint32_t n_keys, bool by_line);

static inline const HlSite *hl_code_get_site(const HlCode *code, uint32_t index)
{
    return &g_array_index(code->sites->sites, HlSite, index);
}
