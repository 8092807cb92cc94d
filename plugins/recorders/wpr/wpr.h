/* The recorder that drives wpr.exe. */
#pragma once

#include <hotloupe/recorder.h>

/* The members of HlRecorder. */
const char *wpr_describe_privacy(const HlRecordTarget *target, const HlOptions *options);
void *wpr_create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                 GError **error);
void *wpr_create_for_heap(const HlRecordTarget *target, const HlOptions *options, const char *path,
                          GError **error);
bool wpr_launch(void *state, GError **error);
bool wpr_begin(void *state, GError **error);
bool wpr_has_ended(void *state);
int64_t wpr_measure(void *state);
bool wpr_save(void *state, HlRecordOutcome *outcome, GError **error);
void wpr_destroy(void *state);
