/* The names of a profile's frames: the functions that hold their code or are inlined there.
 *
 * An overlay never changes, and any thread may read it. When more symbols arrive, a new one
 * replaces it. A function keeps its id in all later overlays of the same profile. A group does so
 * for as long as a snapshot that has it is alive. */
#pragma once

#include <hotloupe/profile.h>

G_BEGIN_DECLS

typedef struct HlSymbols HlSymbols;

typedef enum {
    HL_FUNCTION_UNNAMED = 1 << 0,      /* no symbol: the name is made up, such as "[libc.so.6]" */
    HL_FUNCTION_INLINED = 1 << 1,      /* seen only inlined into others */
    HL_FUNCTION_CUT = 1 << 2,          /* "[cut stack]", the stand-in for lost roots */
    HL_FUNCTION_NO_STACK = 1 << 3,     /* "[no stack]" */
    HL_FUNCTION_GROUP = 1 << 4,        /* made by a filter step, and in no frame's chain */
    HL_FUNCTION_OF_OTHER_RUN = 1 << 5, /* only a compared file has it, so it is in none either */
    HL_FUNCTION_IN_COPIES = 1 << 6,    /* it is in several modules of one name; `module` is one */
    HL_FUNCTION_MINE = 1 << 7,         /* it is the user's own code, and no library's */
    HL_FUNCTION_GENERATED = 1 << 8,    /* the compiler wrote it, so it is not the user's */
} HlFunctionFlags;

/* A function is its module's name, its own name, and where it is defined. */
typedef struct {
    size_t size;
    const char *name;  /* whole and demangled; never NULL */
    HlModuleId module; /* or HL_NONE */
    HlCategoryId category;
    HlFunctionFlags flags;
    uint32_t line;    /* where it is defined, or 0 */
    const char *file; /* or NULL */

    /* NULL for none. A function of another run can have one though `module` is HL_NONE. */
    const char *module_name;

    /* What to show: a short name that no other function of the profile has, such as "std::sort" or
     * "lambda at logs.cpp:47". It may change as more symbols arrive. Never NULL. */
    const char *label;
    uint32_t column; /* of the definition, or 0 */

    /* What to export. It is `name`, followed by the place of the definition if the module has other
     * functions of that name: "helper (parse.c:12)". Never NULL. */
    const char *unique_name;
} HlFunction;

HL_API uint32_t hl_symbols_count_functions(const HlSymbols *symbols);
HL_API const HlFunction *hl_symbols_get_function(const HlSymbols *symbols, HlFunctionId id);

/* One link of a frame's chain: a function, and the place in it that was running. */
typedef struct {
    HlFunctionId function;
    uint32_t line;    /* or 0 */
    const char *file; /* or NULL */
} HlLocation;

/* A frame's chain: the function that holds its code, then each one inlined into the one before.
 * `count` is at least 1. */
HL_API const HlLocation *hl_symbols_get_chain(const HlSymbols *symbols, HlFrameId frame,
                                              uint32_t *count);

/* The HlLocation of each function on a recorded stack, innermost first. HL_NONE has none. */
HL_API GArray *hl_symbols_list_stack(const HlSymbols *symbols, HlStackId stack);

/* For a sentence: "logs.cpp:47 (main)", or just the function. */
HL_API char *hl_symbols_dup_place(const HlSymbols *symbols, HlLocation place);

G_END_DECLS
