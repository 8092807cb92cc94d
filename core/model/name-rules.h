/* Rule files that sort functions by name: the user's, then the installed one. docs/filters.md has
 * their format. */
#pragma once

#include <hotloupe/types.h>

typedef struct {
    GPtrArray *groups; /* the name of each rule */
    GArray *rules;
    char *fault; /* why a file could not be read, or NULL */
} HlNameRules;

/* Reads them at the first call for `kept`, which is static. */
const HlNameRules *hl_name_rules_get(HlNameRules **kept, const char *file_name);

/* The first rule that fits, or HL_NONE. `module` may be NULL. */
uint32_t hl_name_rules_find(const HlNameRules *self, const char *name, const char *module);
