/* The functions that a Group step makes up. They take rows of the symbolizer's function table, but
 * only for as long as something holds them: then the next new group takes the row over. */
#pragma once

#include <hotloupe/symbols.h>

/* A reference-counted hold on some groups. One thread adds to it before any other sees it. */
typedef struct HlGroups HlGroups;

/* It also holds those of `earlier`, which may be NULL. */
HlGroups *hl_groups_new(const HlSymbols *symbols, HlGroups *earlier);

/* Both take NULL too. */
HlGroups *hl_groups_ref(HlGroups *groups);
void hl_groups_unref(HlGroups *groups);

/* The group that has the name of `like`, which is in the overlays that are made from then on. A new
 * one also gets its label, its category and whether it is the user's. */
HlFunctionId hl_groups_add(HlGroups *groups, const HlFunction *like);

/* All groups of one symbolizer, under its lock on functions. */
typedef struct {
    GHashTable *by_name; /* name -> its Group */
    GQueue idle;         /* Group: those that nothing holds, the longest first */
} HlGroupTable;

void hl_group_table_init(HlGroupTable *table);
void hl_group_table_clear(HlGroupTable *table);

/* References to the names that the rows now point to, for an overlay that copies those rows. */
GPtrArray *hl_group_table_ref_names(const HlGroupTable *table);
