/* Gives the builder the trace's events: all of them if they are wanted, in one more pass, and else
 * those that become markers. Stacks are no events of their own, but go to those that they are of.
 */
#pragma once

#include "halves.h"
#include "survey.h"

/* Call it last. It takes the progress from `progress` to 1. */
bool etl_add_events(const EtlRecording *recording, EtlSurvey *survey, const EtlHalves *halves,
                    HlBuilder *builder, double progress, GError **error);
