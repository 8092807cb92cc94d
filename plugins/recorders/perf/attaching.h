/* Asks the runtime of a running process for the names of its code. .NET from version 8 on lists
 * them, and sends its events, while it is asked to, and Java from version 16 on writes a list when
 * it is. */
#pragma once

#include <glib.h>

typedef struct PerfAttachment PerfAttachment;

/* NULL if its runtime cannot be asked, or lists its code already. */
PerfAttachment *perf_attach(int pid);

/* Frees it, and adds the paths of the lists to `files`. */
void perf_detach(PerfAttachment *self, GPtrArray *files);
