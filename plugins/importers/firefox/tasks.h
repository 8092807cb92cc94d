/* Makes processes and threads. A file lists only threads: those with one pid are a process. */
#pragma once

#include "context.h"

/* Fills in `context->threads`. */
void ff_add_tasks(FfContext *context);

/* The process of a counter, or HL_NONE. In Gecko `pid` is NULL, and it is the profile's own. */
HlProcessId ff_find_process(const FfContext *context, const char *pid);
