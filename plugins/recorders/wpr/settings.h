/* The settings of Windows that a recording changes: the sampling rate, and whether a program's heap
 * is traced. Both outlast wpr's recording, so they are put back afterwards. */
#pragma once

#include "tool.h"

enum {
    SETTINGS_MAX_RATE = 8190, /* wpr's shortest interval is 1221 times 100 ns */
};

/* Starts as zeroes. */
typedef struct {
    int64_t old_interval; /* or 0 */
    bool has_set_interval;
    char *traced_program; /* or NULL */
} Settings;

/* Call this before the recording starts, which may reset the rate, and set the rate after that. */
bool settings_remember_rate(Settings *self, Tool *tool, GError **error);
bool settings_set_rate(Settings *self, Tool *tool, int rate, GError **error);

/* It holds for the programs with this file's name that start from now on. */
bool settings_trace_heap(Settings *self, Tool *tool, const char *path, GError **error);

/* Returns NULL, or sentences on what the user must put back by hand. */
char *settings_restore(Settings *self, Tool *tool);
