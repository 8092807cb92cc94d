/* What the files of a plugin's trial share. All but trial_list_cases() runs in the child. */
#pragma once

#include "cli.h"

/* --- plugin-trial.c --- */

/* The cases for a part such as "view:treemap". */
const char *const *trial_list_cases(const char *part);

/* Says what comes next, in case it is the last thing that happens. */
G_GNUC_PRINTF(1, 2) void trial_step(const char *format, ...);

/* `detail` is NULL if it passed. */
G_NORETURN void trial_end(const char *result, const char *detail);

/* --- trial-profiles.c --- */

/* Of the profile "empty", "tiny", "deep" or "large". */
HlSymbolizer *trial_make_symbolizer(const HlRegistry *registry, const char *shape);
HlSnapshot *trial_make_snapshot(HlSymbolizer *symbolizer);

/* --- trial-view.c --- */

void trial_run_view(const HlComponent *part, HlSnapshot *snapshot);

/* A case for an importer may be this, followed by the path of a file that it should read. */
#define TRIAL_SAMPLE_PREFIX "file:"
