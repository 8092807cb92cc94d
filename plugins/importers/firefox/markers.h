/* Adds the markers of a profile's threads. Call it after all samples, since a marker that lacks its
 * start or its end runs to the edge of what has been seen. */
#pragma once

#include "context.h"

void ff_add_markers(const FfContext *context);
