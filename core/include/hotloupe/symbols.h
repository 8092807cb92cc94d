/* The names of a profile's frames: an overlay from each frame to its chain of functions.
 *
 * An overlay never changes, and any thread may read it. When more symbols arrive, a new one
 * replaces it. A function keeps its id in all later overlays of the same profile. */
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
} HlFunctionFlags;

/* A function is its module and its name. */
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
} HlFunction;

/* One link of a frame's chain: a function, and the place in it that was running. */
typedef struct {
    HlFunctionId function;
    uint32_t line;    /* or 0 */
    const char *file; /* or NULL */
} HlLocation;

typedef enum {
    HL_SYMBOLS_PENDING, /* not looked for, or not yet */
    HL_SYMBOLS_LOADED,  /* from a file, or named by the trace itself */
    HL_SYMBOLS_MISSING,
    HL_SYMBOLS_MISMATCH, /* only files of another build were found */
} HlSymbolState;

HL_API uint32_t hl_symbols_count_functions(const HlSymbols *symbols);
HL_API const HlFunction *hl_symbols_get_function(const HlSymbols *symbols, HlFunctionId id);

/* A frame's chain: the function that holds its code, then each one inlined into the one before.
 * `count` is at least 1. */
HL_API const HlLocation *hl_symbols_get_chain(const HlSymbols *symbols, HlFrameId frame,
                                              uint32_t *count);

HL_API HlSymbolState hl_symbols_get_state(const HlSymbols *symbols, HlModuleId module);

/* The checksum, in lower-case hex, that one of a module's source files had when it was built; or
 * NULL. */
HL_API const char *hl_symbols_get_checksum(const HlSymbols *symbols, HlModuleId module,
                                           const char *file, GChecksumType *type);

G_END_DECLS
