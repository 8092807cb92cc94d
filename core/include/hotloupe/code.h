/* One function's lines, instructions, blocks and loops, with their weights under a snapshot.
 *
 * Making one is slow enough to belong on a worker. After that it never changes, any thread may read
 * it, and it keeps its snapshot alive. Addresses are those that the binary was linked for. */
#pragma once

#include <hotloupe/view.h>

G_BEGIN_DECLS

typedef struct HlCode HlCode;

/* Under recursion a sample counts once in any cost. */
typedef struct {
    int64_t self;
    int64_t total; /* with what is called from there */
} HlCost;

typedef enum {
    HL_CODE_ATT_SYNTAX = 1 << 0, /* for x86, in place of Intel's */
} HlCodeFlags;

/* The code of the function that a view follows, under the call path or the thread that the user has
 * narrowed it to. A function that was only ever inlined gets the instructions of its heaviest host.
 * It is NULL only if cancelled or out of memory. */
HL_API HlCode *hl_code_new(HlSnapshot *snapshot, const HlOptions *options, HlCodeFlags flags,
                           GCancellable *cancellable);

/* The same instructions as those of a code from hl_code_new(), narrowed alike, with the weights of
 * `snapshot`. That must be from hl_snapshot_new_for_metric() of the code's own. */
HL_API HlCode *hl_code_new_for_metric(const HlCode *code, HlSnapshot *snapshot);

/* The `limit` functions in whose instructions most samples were taken, as HlCode, heaviest first.
 * Their totals leave out what they call. */
HL_API GPtrArray *hl_code_list_hottest(HlSnapshot *snapshot, uint32_t limit,
                                       GCancellable *cancellable);

HL_API HlCode *hl_code_ref(HlCode *code);
HL_API void hl_code_unref(HlCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlCode, hl_code_unref)

HL_API HlSnapshot *hl_code_get_snapshot(const HlCode *code);

/* HL_NONE if no function is selected. */
HL_API HlFunctionId hl_code_get_function(const HlCode *code);

/* The whole function's. It is zero for a binary that was opened without a trace. */
HL_API HlCost hl_code_get_cost(const HlCode *code);

typedef struct {
    HlFunctionId function;
    bool is_inlined;
    int64_t total;
} HlCallee;

/* --- Lines. They need no binary, so interpreted functions have them too. --- */

/* Where the function is defined, or else its heaviest line; NULL if neither is known. */
HL_API const char *hl_code_get_file(const HlCode *code, uint32_t *line);

/* Inlined code counts in the total of the line that calls it, and not in its self. */
typedef struct {
    size_t size;
    const char *file;
    uint32_t line;
    HlCost cost;
} HlCodeLine;

/* The lines that have weight, by file and then by number. */
HL_API uint32_t hl_code_count_lines(const HlCode *code);
HL_API const HlCodeLine *hl_code_get_line(const HlCode *code, uint32_t index);

/* The lines from `first` to `last` together. */
HL_API HlCost hl_code_weigh_lines(const HlCode *code, const char *file, uint32_t first,
                                  uint32_t last);

/* What the samples show a line to call or inline, as HlCallee, heaviest first. */
HL_API GArray *hl_code_list_line_callees(const HlCode *code, const char *file, uint32_t line);

/* --- Instructions --- */

/* If there are no instructions, it gives the view a message that says why, with a button where that
 * helps, and returns true. Otherwise it ends the view's message. */
HL_API bool hl_view_explain_code(HlView *view, const HlCode *code);

/* The same reason, for a table's empty message. */
HL_API void hl_table_explain_code(HlTable *table, const HlCode *code);

/* A function that is compiled at run time may have several bodies of code. The instructions are
 * those of the heaviest. A view that declares HL_TIER_OPTION lets the user choose another tier,
 * which hl_code_new() then prefers. */
HL_API const char *hl_code_get_tier(const HlCode *code); /* or NULL */
HL_API void hl_code_list_tiers(HlSnapshot *snapshot, HlChoices *choices);
HL_API bool hl_code_has_tiers(HlSnapshot *snapshot);

#define HL_TIER_KEY "tier"
#define HL_TIER_OPTION(translatable_label)                                                         \
    {                                                                                              \
        .size = sizeof(HlOption), .key = HL_TIER_KEY, .label = (translatable_label),               \
        .type = HL_OPTION_CHOICE, .initial = "heaviest", .list_choices = hl_code_list_tiers,       \
        .applies = hl_code_has_tiers                                                               \
    }

typedef enum {
    HL_INSTRUCTION_PLAIN,
    HL_INSTRUCTION_CALL,
    HL_INSTRUCTION_BRANCH, /* jumps or goes on */
    HL_INSTRUCTION_JUMP,
    HL_INSTRUCTION_RETURN,
    HL_INSTRUCTION_TRAP, /* nothing follows it */
    HL_INSTRUCTION_DATA, /* bytes that do not decode, or a jump table */
} HlInstructionKind;

typedef enum {
    HL_INSTRUCTION_INDIRECT = 1 << 0, /* a call or jump whose target is computed */
    HL_INSTRUCTION_VECTOR = 1 << 1,   /* works on several values at once */
    HL_INSTRUCTION_PADDING = 1 << 2,  /* does nothing */
} HlInstructionFlags;

typedef struct {
    const char *name; /* of a function; NULL if it has none */
    const char *file; /* or NULL */
    uint32_t line;
} HlCodeLink;

typedef struct {
    size_t size;
    uint64_t address;
    uint32_t length;
    HlInstructionKind kind;
    HlInstructionFlags flags;
    uint32_t block;
    const char *mnemonic;
    const char *operands;
    const char *target_name; /* of a function outside these instructions; or NULL */
    uint64_t target;         /* of a direct call or jump, or 0 */
    uint32_t target_block;   /* of a jump within these instructions, or HL_NONE */
    uint32_t n_links;
    const HlCodeLink *links; /* the function that holds it, then each one inlined there */
} HlInstruction;

/* In order of address. A function that is split has the parts that samples or jumps lead to. */
HL_API uint32_t hl_code_count_instructions(const HlCode *code);
HL_API const HlInstruction *hl_code_get_instruction(const HlCode *code, uint32_t index);

/* The instruction that holds an address, or HL_NONE. */
HL_API uint32_t hl_code_find_instruction(const HlCode *code, uint64_t address);

/* Its self is every sample taken there, whatever was inlined. */
HL_API HlCost hl_code_get_instruction_cost(const HlCode *code, uint32_t index);

/* Which of its links is the function's own. HL_NONE for an instruction of the host of an inlined
 * function that is no part of it. */
HL_API uint32_t hl_code_find_own_link(const HlCode *code, uint32_t index);

/* The instructions from `first` up to `end`, and the first's line in the function. */
HL_API HlSpot hl_code_get_spot(const HlCode *code, uint32_t first, uint32_t end);

/* The functions that samples show a call to have reached, as HlCallee, heaviest first. */
HL_API GArray *hl_code_list_callees(const HlCode *code, uint32_t index);

/* The profile's function that a direct call or jump leads to, or HL_NONE if no sample has it. */
HL_API HlFunctionId hl_code_find_target(const HlCode *code, uint32_t index);

/* Its text as people read it: jumps lead to "B3", and calls to names. Each piece goes to `append`
 * with its colour. */
typedef void (*HlAppendFunc)(void *data, const char *text, size_t length, HlColorRole color);
HL_API void hl_code_spell_instruction(const HlCode *code, uint32_t index, HlAppendFunc append,
                                      void *data);

/* The same as plain text, with whole names. */
HL_API char *hl_code_dup_instruction_text(const HlCode *code, uint32_t index);

/* --- Blocks and loops. People count blocks from 1: the block 0 is "B1". --- */

typedef enum {
    HL_BLOCK_ENTRY = 1 << 0,
    HL_BLOCK_EXIT = 1 << 1,       /* it returns, traps, or jumps to another function */
    HL_BLOCK_UNRESOLVED = 1 << 2, /* it ends in a computed jump whose targets are unknown */
    HL_BLOCK_FILLER = 1 << 3,     /* data or padding that nothing leads to */
} HlBlockFlags;

typedef struct {
    size_t size;
    uint32_t first; /* its instructions */
    uint32_t end;
    HlBlockFlags flags;
    uint32_t dominator; /* the nearest block that every way to it passes, or HL_NONE */
    uint32_t loop;      /* the innermost that holds it, or HL_NONE */
    uint32_t n_successors;
    const uint32_t *successors; /* distinct; a branch has its target first */
} HlBlock;

HL_API uint32_t hl_code_count_blocks(const HlCode *code);
HL_API const HlBlock *hl_code_get_block(const HlCode *code, uint32_t index);
HL_API HlCost hl_code_get_block_cost(const HlCode *code, uint32_t index);

/* Whether an edge leads back to the header of a loop that holds its start. */
HL_API bool hl_code_is_back_edge(const HlCode *code, uint32_t from, uint32_t to);

/* A natural loop: the blocks that can reach its header again without leaving those that the header
 * dominates. A cycle with several ways in is none. */
typedef struct {
    size_t size;
    uint32_t header; /* a block */
    uint32_t parent; /* a loop, which comes later in the list; or HL_NONE */
    uint32_t depth;  /* 1 for an outermost loop */
    uint32_t latch;  /* the last block that leads back to the header */
    bool is_vector;  /* it or a loop inside it has vector instructions */
} HlLoop;

HL_API uint32_t hl_code_count_loops(const HlCode *code);
HL_API const HlLoop *hl_code_get_loop(const HlCode *code, uint32_t index);

/* With the loops inside it. */
HL_API HlCost hl_code_get_loop_cost(const HlCode *code, uint32_t index);

G_END_DECLS
