/* What the events of Windows and of .NET have in common, whichever file holds them. */
#pragma once

#include <hotloupe/events.h>

enum {
    EVENT_OPCODE_START = 1,
    EVENT_OPCODE_STOP = 2,
};

/* As PerfView spells it. */
static inline char *event_dup_unknown_name(uint32_t id)
{
    return g_strdup_printf("EventID(%u)", id);
}

/* An event without an opcode may say it with its name. */
static inline HlEventPhase event_find_phase(uint32_t opcode, const char *name)
{
    if (opcode == EVENT_OPCODE_START || (opcode == 0 && g_str_has_suffix(name, "Start")))
        return HL_EVENT_START;
    if (opcode == EVENT_OPCODE_STOP || (opcode == 0 && g_str_has_suffix(name, "Stop")))
        return HL_EVENT_STOP;
    return HL_EVENT_INSTANT;
}

/* Reads an activity's GUID as one number, which is 0 for none. */
static inline uint64_t event_read_activity(HlCursor *cursor)
{
    uint64_t first = hl_cursor_u64(cursor);
    return first * UINT64_C(0x9e3779b97f4a7c15) + hl_cursor_u64(cursor);
}
