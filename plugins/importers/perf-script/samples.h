/* Adds samples to the builder, with a thread and a metric for each that their headers name. */
#pragma once

#include "syntax.h"

#include <hotloupe/builder.h>

typedef struct ScriptSamples ScriptSamples;

ScriptSamples *script_samples_new(HlBuilder *builder);
void script_samples_free(ScriptSamples *samples);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ScriptSamples, script_samples_free)

void script_samples_add(ScriptSamples *samples, const ScriptHeader *header, HlStackHandle stack);

/* Call it after the last sample. */
void script_samples_finish(ScriptSamples *samples);
