/* Tells whether a crash happened inside a plugin, and in which.
 *
 * The innermost plugin on the crashing thread's stack is to blame. A stack does not show a plugin
 * that is still loading, made a tail call or wrecked that stack, so calls also leave a mark. */
#pragma once

#include <hotloupe/types.h>

/* It lasts as long as the process, as its module does. */
typedef struct HlSuspect HlSuspect;

/* A bundled plugin is known too, so that its crash is not blamed on one further out. */
HlSuspect *hl_suspect_new(const char *file, bool is_bundled);

/* `code` is any address in the module. `name` may be NULL. */
void hl_suspect_identify(HlSuspect *suspect, const void *code, const char *name);

/* Marks this thread as running the suspect's code, or with NULL nobody's, to the end of the block.
 */
#define HL_INSIDE(suspect)                                                                         \
    G_GNUC_UNUSED __attribute__((cleanup(hl_suspect_leave))) const HlSuspect *outer_suspect =      \
        hl_suspect_enter(suspect)

const HlSuspect *hl_suspect_enter(const HlSuspect *suspect);
void hl_suspect_leave(const HlSuspect *const *outer);

/* The name of the plugin in `file` if the last crash was in it, or NULL. */
char *hl_crash_recall(const char *file);
void hl_crash_forget(const char *file);
