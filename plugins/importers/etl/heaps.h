/* The events of Windows's heaps, which serve malloc() and new. The survey collects them, those that
 * allocate get their stacks as events of a lane, and then all are replayed in order of time. */
#pragma once

#include "halves.h"
#include "survey.h"

GArray *etl_heap_calls_new(void);

void etl_survey_heap(EtlSurvey *survey, EtlRecord *record);

/* Call this once the stacks are joined. */
void etl_add_heap_calls(EtlSurvey *survey, const EtlHalves *halves, HlBuilder *builder);
