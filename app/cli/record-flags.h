/* The flags of `record`: its own, and one for each option of the chosen recorder. */
#pragma once

#include "record.h"

bool cli_parse_record_flags(const HlRegistry *registry, RecordOptions *options, GStrv arguments,
                            GError **error);
