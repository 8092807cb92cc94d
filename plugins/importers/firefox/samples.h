/* Adds the samples and allocations of a profile's threads, with their stacks. */
#pragma once

#include "context.h"

bool ff_add_samples(const FfContext *context, GError **error);
