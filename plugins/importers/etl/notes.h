/* Tells the user what a recording lost or lacks. */
#pragma once

#include "binaries.h"
#include "samples.h"
#include "stacks.h"

void etl_add_notes(const EtlRecording *recording, const EtlSurvey *survey,
                   const EtlBinaries *binaries, const EtlJoin *join, const EtlTally *tally,
                   HlBuilder *builder);
