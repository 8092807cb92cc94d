/* Context switches in their compact form. A record is a batch of one CPU's switches, each of which
 * names only the thread that leaves. The thread that comes in is the next to leave that CPU. */
#pragma once

#include "survey.h"

GArray *etl_compact_switches_new(void);

void etl_survey_compact_switches(EtlSurvey *survey, EtlRecord *record);

/* Makes ordinary switches of them. Call it after the last record. */
void etl_expand_compact_switches(EtlSurvey *survey);
