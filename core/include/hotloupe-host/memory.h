/* The last resort when memory runs out. The large tables of a trace report that as an error, but
 * GLib ends the process if any of its own allocations fails. */
#pragma once

#include <hotloupe/types.h>

/* From now on, the process instead writes `last_words` to standard error and exits with status 1.
 *
 * With `tell`, it goes on if it can: a thread other than the caller's stops for good where it
 * failed, keeping what it holds, and `tell` is called in the default main context. */
HL_API void hl_watch_memory(const char *last_words, GSourceFunc tell, void *data);
