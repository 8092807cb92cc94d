/* The payloads that tell of methods and modules. Their ids and addresses have 64 bits in any
 * process. The parsers return false for one that is damaged. */
#pragma once

#include "events.h"

enum {
    CLR_METHOD_DYNAMIC = 0x01,
    CLR_METHOD_JITTED = 0x08,
    CLR_METHOD_STUB = 0x10,
};

/* Of CLR_METHOD or CLR_JIT_START. */
typedef struct {
    uint64_t id;
    uint64_t module_id;
    uint64_t address; /* not in CLR_JIT_START */
    uint32_t size;    /* of the code; in CLR_JIT_START, of the IL */
    uint32_t token;
    uint32_t flags; /* not in CLR_JIT_START */
    HlCursor class_name;
    HlCursor name;
    HlCursor signature;
} ClrMethod;

bool clr_parse_method(ClrKind kind, HlCursor *payload, ClrMethod *method);

/* "System.String.Concat(System.String,System.String)" */
char *clr_spell_method(const ClrMethod *method);

/* NULL if the runtime does not say. */
const char *clr_get_tier(const ClrMethod *method);

/* Its token, or 0 if no assembly has its IL. */
uint32_t clr_get_il_token(const ClrMethod *method);

typedef struct {
    char *path;
    char *debug_id; /* NULL if it names no PDB, as with older runtimes */
    char *debug_path;
} ClrFile;

typedef struct {
    uint64_t id;
    ClrFile il;
    ClrFile native; /* its path is "" unless NGEN made it */
} ClrModule;

/* The module must be cleared even if this fails. */
bool clr_parse_module(HlCursor *payload, ClrModule *module);
void clr_module_clear(ClrModule *module);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(ClrModule, clr_module_clear)

/* The assembly as the builder takes it. The texts stay the module's. */
HlModule clr_describe_assembly(const ClrModule *module);

/* Pairs of offsets, as two columns of 32-bit numbers. */
typedef struct {
    uint64_t method_id;
    HlCursor il_offsets;
    HlCursor native_offsets;
} ClrIlMap;

bool clr_parse_il_map(HlCursor *payload, ClrIlMap *map);

/* Appends the HlBodyPlaces of either the statements or the rest, in a body of `size` bytes. Of
 * several places at one offset only the last has code, so the rest must go first. */
void clr_append_places(ClrIlMap map, uint32_t size, bool wants_statements, GArray *places);
