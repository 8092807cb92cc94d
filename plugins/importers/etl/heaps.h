/* The events of Windows's heaps, which serve malloc() and new. The survey collects them, those that
 * allocate get their stacks as events of a lane, and then all are replayed in order of time. */
#pragma once

#include "survey.h"

GArray *etl_heap_calls_new(void);

void etl_survey_heap(EtlSurvey *survey, EtlRecord *record);

/* Takes the stack of an ETL_EVENT_HEAP. */
void etl_set_heap_stack(EtlSurvey *survey, const EtlEvent *event, HlStackHandle stack);

/* Call this after the last stack is set. */
void etl_add_heap_calls(EtlSurvey *survey, HlBuilder *builder);
