/* The source files that a .hotloupe file holds. Each goes by its module and its recorded path. */
#pragma once

#include <hotloupe/source-file.h>

/* Takes the file over. */
void hl_profile_add_saved_source(HlProfile *profile, HlModuleId module, const char *recorded,
                                 HlSourceFile *file);

/* NULL unless the profile's file holds it. */
HlSourceFile *hl_source_file_find_saved(const HlProfile *profile, HlModuleId module,
                                        const char *recorded);
