/* VirtualAlloc and VirtualFree. They become events of a lane, to get their stacks.
 *
 * A heap takes its pages from VirtualAlloc, so one sum of both would count memory twice. In a trace
 * that has both, the metrics of memory are those of the heaps unless the user asks otherwise. */
#pragma once

#include "halves.h"
#include "survey.h"

extern const HlOption etl_memory_option;

void etl_survey_memory(EtlSurvey *survey, EtlRecord *record);

/* Settles which of the two gets the metrics of memory, and adds the heaps if they do. Call it
 * before the lanes' events are added: without CPU samples, the first metric is the one that opens.
 */
void etl_start_memory(EtlSurvey *survey, const EtlHalves *halves, HlBuilder *builder);

/* Adds an ETL_EVENT_MEMORY. */
void etl_add_memory_event(const EtlSurvey *survey, const EtlEvent *event, int64_t time_ns,
                          HlThreadId thread, HlStackHandle stack, HlBuilder *builder);
