/* An event of the .NET runtime, apart from the file that holds it. ETW and EventPipe carry the same
 * payloads, and neither describes them: an event is known by its provider, id and version.
 *
 * An importer gives such events first to code.h, which makes the mappings. With those it can
 * resolve stacks, and gives the events to activity.h. */
#pragma once

#include "code-place.h"

#include <hotloupe/builder.h>
#include <hotloupe/cursor.h>

typedef enum {
    CLR_OTHER_PROVIDER,
    CLR_RUNTIME, /* tells what happens */
    CLR_RUNDOWN, /* lists what exists as a recording opens or closes */
} ClrProvider;

typedef enum {
    CLR_UNREAD,

    CLR_MODULE,
    CLR_METHOD,
    CLR_IL_MAP,       /* it follows its method's event */
    CLR_IL_MAP_AHEAD, /* it precedes it */
    CLR_STACK,        /* in ETW, that of the thread's last event */

    CLR_JIT_START,
    CLR_COLLECTION,
    CLR_PAUSE,
    CLR_HEAP_STATISTICS,
    CLR_HEAP_HISTORY,
    CLR_ALLOCATION_TICK,
    CLR_ALLOCATION_SAMPLE,
    CLR_EXCEPTION,
    CLR_CONTENTION,
} ClrKind;

typedef struct {
    ClrKind kind;
    CodePhase phase; /* of anything that lasts */
} ClrMeaning;

/* By the name that EventPipe has for it. */
ClrProvider clr_find_provider(const char *name);

ClrMeaning clr_get_meaning(ClrProvider provider, uint32_t id);

/* Whoever takes an event may use up its payload. If that fails, the event is damaged. */
typedef struct {
    ClrMeaning meaning;
    uint8_t version;
    uint8_t pointer_size;
    HlCursor payload;
    int64_t time_ns;
    HlProcessId process;

    /* code.h needs none of these. */
    HlThreadId thread;
    uint32_t cpu;        /* or HL_CPU_UNKNOWN */
    HlStackHandle stack; /* or HL_NONE */

    /* In a live recording, where a handle lasts only until the next flush: the same stack, leaf
     * first. Else NULL. */
    const HlFrameId *frames;
    size_t n_frames;
} ClrEvent;
