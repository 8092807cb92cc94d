/* Maps the runtime's methods, each in the module of its assembly and with the way from its machine
 * code to its IL. A module may be listed long after its methods, so all events are collected first.
 */
#pragma once

#include "events.h"

typedef struct ClrCode ClrCode;

ClrCode *clr_code_new(HlBuilder *builder);
void clr_code_free(ClrCode *code);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ClrCode, clr_code_free)

static inline bool clr_code_uses(ClrMeaning meaning)
{
    return meaning.kind >= CLR_MODULE && meaning.kind <= CLR_IL_MAP_AHEAD;
}

/* Takes the events that it uses, in any order of time. */
void clr_code_add(ClrCode *code, ClrEvent *event);

/* What an importer may know better than the runtime. Either function may be NULL. */
typedef struct {
    /* The spelling of an assembly's path, which must last until the next call. */
    const char *(*translate_path)(void *data, const char *path);

    /* Sees each mapping before it is made, and may change it. `seen_ns` is its event's time. */
    void (*adjust)(void *data, HlMapping *mapping, bool is_jitted, int64_t seen_ns);
    void *data;
} ClrCodeHooks;

/* Call this once, after the last event. */
void clr_code_map(ClrCode *code, const ClrCodeHooks *hooks);
