/* Copies of the user's source as it was when a run was recorded. They stay in the cache on this
 * machine, so a trace shows the right text after an edit, though it holds none itself. */
#pragma once

#include <hotloupe/profile.h>

/* Where the copy of a module's file lies, if there is one. `module` may be HL_NONE. */
char *hl_kept_source_dup_path(const HlProfile *profile, HlModuleId module, const char *recorded);
