/* The source files that a .hotloupe file holds, or the cache does for it. Each goes by its module
 * and its recorded path. */
#pragma once

#include <hotloupe/source-file.h>

/* Takes the file over. */
void hl_profile_add_saved_source(HlProfile *profile, HlModuleId module, const char *recorded,
                                 HlSourceFile *file);

/* NULL unless the profile's file holds it. */
HlSourceFile *hl_source_file_find_saved(const HlProfile *profile, HlModuleId module,
                                        const char *recorded);

/* Where the cache has the copy of a file that was made when it was recorded, if it has one.
 * `module` may be HL_NONE. */
char *hl_kept_source_dup_path(const HlProfile *profile, HlModuleId module, const char *recorded);
