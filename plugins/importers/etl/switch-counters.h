/* Hardware counters that are read at each context switch. They are running totals of a CPU, so what
 * one gains between two switches belongs to the thread that ran there meanwhile. */
#pragma once

#include "survey.h"

EtlReadings *etl_readings_new(void);
void etl_readings_free(EtlReadings *readings);

/* Keeps the counters of the record that `row` was read from. */
void etl_readings_add(EtlReadings *readings, const EtlSwitch *row, HlCursor counters);

/* Adds a metric for each counter, with a sample for each time that a thread left its CPU. */
void etl_add_switch_counters(EtlSurvey *survey, HlBuilder *builder);
