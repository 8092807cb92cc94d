/* The recorder that drives py-spy. */
#pragma once

#include "recording-common.h"

typedef struct {
    int rate;
    bool has_waits;
    bool has_native_frames;
} PySpySettings;

PySpySettings py_spy_read_settings(const HlOptions *options);

/* --- py-spy.c: the members of HlRecorder --- */

void *py_spy_create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                    GError **error);
bool py_spy_launch(void *state, GError **error);
bool py_spy_begin(void *state, GError **error);
bool py_spy_has_ended(void *state);
bool py_spy_save(void *state, HlRecordOutcome *outcome, GError **error);
void py_spy_destroy(void *state);

/* --- py-spy-remedies.c --- */

/* Says why there is no trace, from all that py-spy has printed. */
bool py_spy_explain_failure(const HlRecordTarget *target, const HlRecordOutcome *outcome,
                            const char *said, GError **error);
