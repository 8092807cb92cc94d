/* Context switches and wake-ups. The survey collects them. Those that can have a
 * stack also become events of a lane, and go to the builder with the samples. */
#pragma once

#include "halves.h"
#include "survey.h"

/* Each takes a record of its kind. */
void etl_survey_switch(EtlSurvey *survey, EtlRecord *record);
void etl_survey_wake_up(EtlSurvey *survey, EtlRecord *record);

void etl_survey_add_switch(EtlSurvey *survey, EtlSwitch row);

/* HL_NONE for the idle thread. */
HlThreadId etl_find_switched_thread(EtlSurvey *survey, uint32_t tid, int64_t time_ns,
                                    HlBuilder *builder);

/* Call this after the last record, and before the lanes are sorted. */
void etl_find_wakers(EtlSurvey *survey);

/* After that, if all events are logged: the thread that wrote a wake-up, or ETL_NOBODY. */
uint32_t etl_get_waker(const EtlSurvey *survey, const EtlRecord *record);

/* Adds the switches out and the wake-ups. */
void etl_add_switches(const EtlRecording *recording, EtlSurvey *survey, const EtlHalves *halves,
                      HlBuilder *builder);
