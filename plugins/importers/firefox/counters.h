/* Adds a profile's counters. The file has changes, which become a level or a rate. */
#pragma once

#include "context.h"

void ff_add_counters(const FfContext *context);
