/* One call of wpr.exe at a time, with its refusals explained. */
#pragma once

#include "recording-common.h"

/* Keeps ours apart from any recording of the user's own. It must be the last parameter. */
#define INSTANCE "Hotloupe"
#define INSTANCE_WORDS "-instancename", INSTANCE, NULL

#define WPR_NOT_RUNNING 0xc5583000
#define WPR_ALREADY_RUNNING 0xc5583001
#define WPR_COLLECTOR_IN_USE 0xc5583014
#define WPR_NO_PRIVILEGE 0xc5585011
#define WPR_ACCESS_DENIED 0x80070005

#define STOP_BY_HAND "wpr -stop rescued.etl -skipPdbGen -instancename " INSTANCE

typedef struct {
    char *path;
    char *log;     /* a file for what it prints, which lasts only for the call */
    uint32_t code; /* of the last call */
} Tool;

/* Returns what it printed. */
char *tool_call(Tool *self, const char *const *words, GError **error);
bool tool_run(Tool *self, const char *const *words, GError **error);
