/* The frames that PerfView and dotnet-trace put around each stack, which are no functions:
 *
 *     Process64 app (12) Args: ;(Non-Activities);Threads;Thread (34);app!Main();CPU_TIME
 */
#pragma once

#include <hotloupe/types.h>

typedef enum {
    PERFVIEW_FUNCTION,
    PERFVIEW_PROCESS,
    PERFVIEW_THREAD,
    PERFVIEW_GROUP, /* a heading, or what an event adds */
    PERFVIEW_STATE, /* what the thread was doing: the last frame */
} PerfViewRole;

/* Ask only where these programs wrote the stack: elsewhere a function may have such a name. */
PerfViewRole perfview_get_role(const char *frame);

/* Whether it is "module!function", as these programs spell every function. */
bool perfview_is_qualified(const char *frame);

/* The number in the frame of a process or a thread, or -1. */
int64_t perfview_get_id(const char *frame);

/* Takes a frame whose role is PERFVIEW_PROCESS. */
char *perfview_copy_process_name(const char *frame);
