/* The flags of `record`: its own, and one for each option of the chosen recorder. */
#pragma once

#include "record.h"

typedef struct {
    gboolean is_wanted;
    int port;
} RecordServing;

bool cli_parse_record_flags(const HlRegistry *registry, RecordOptions *options,
                            RecordServing *serving, GStrv arguments, GError **error);
