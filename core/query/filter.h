/* What core itself needs to know of a filter's steps. */
#pragma once

#include <hotloupe-host/query.h>

bool hl_step_works_on_stacks(const HlStep *step); /* and is switched on */
HlStep *hl_step_copy(const HlStep *step);         /* for a filter, which frees it */
bool hl_steps_equal(const HlStep *a, const HlStep *b);
bool hl_filters_equal(const GPtrArray *a, const GPtrArray *b);
char *hl_step_spell_ids(const HlStep *step); /* "0,3" */
