/* Context switches, wake-ups and virtual memory. The survey collects them. Those that can have a
 * stack also become events of a lane, and go to the builder with the samples. */
#pragma once

#include "survey.h"

/* Each takes a record of its kind. */
void etl_survey_switch(EtlSurvey *survey, EtlRecord *record);
void etl_survey_wake_up(EtlSurvey *survey, EtlRecord *record);
void etl_survey_memory(EtlSurvey *survey, EtlRecord *record);

/* Adds the switches out and the wake-ups, which need no stack. */
void etl_add_switches(const EtlRecording *recording, EtlSurvey *survey, HlBuilder *builder);

/* Adds an ETL_EVENT_SWITCH_IN or an ETL_EVENT_MEMORY. */
void etl_add_stacked_event(const EtlSurvey *survey, const EtlEvent *event, int64_t time_ns,
                           HlThreadId thread, HlStackHandle stack, HlBuilder *builder);
