/* What the bundled recorders share with each other, and with the hosts that drive them. */
#pragma once

#include <hotloupe/recorder.h>

enum {
    RECORD_POLL_US = 10000,
    RECORD_CENSUS_US = 200000, /* between looks at which children still run */
    RECORD_GRACE_US = 2000000, /* between asking a program to end and forcing it */
    RECORD_MAX_RATE = 100000,
    RECORD_MAX_STACK_KB = 64,
};

/* Errors in the form that recorder.h asks for. `remedy` is a command, or NULL. */
G_GNUC_PRINTF(3, 4) bool record_fail(GError **error, const char *remedy, const char *format, ...);
bool record_fail_to_write(GError **error, const char *path, int code);
bool record_fail_without_command(GError **error, const HlRecordTarget *target);

/* The choices of the option "stacks". */
void record_list_stack_kinds(HlSnapshot *snapshot, HlChoices *choices);
