/* Context switches, wake-ups and virtual memory. The survey collects them. Those that can have a
 * stack also become events of a lane, and go to the builder with the samples. */
#pragma once

#include "halves.h"
#include "survey.h"

/* Each takes a record of its kind. */
void etl_survey_switch(EtlSurvey *survey, EtlRecord *record);
void etl_survey_wake_up(EtlSurvey *survey, EtlRecord *record);
void etl_survey_memory(EtlSurvey *survey, EtlRecord *record);

/* Call this after the last record, and before the lanes are sorted. */
void etl_find_wakers(EtlSurvey *survey);

/* Adds the switches out and the wake-ups. */
void etl_add_switches(const EtlRecording *recording, EtlSurvey *survey, const EtlHalves *halves,
                      HlBuilder *builder);

/* Adds an ETL_EVENT_SWITCH_IN or an ETL_EVENT_MEMORY. */
void etl_add_stacked_event(const EtlSurvey *survey, const EtlEvent *event, int64_t time_ns,
                           HlThreadId thread, HlStackHandle stack, HlBuilder *builder);
