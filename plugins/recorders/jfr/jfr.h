/* The recorder that drives the JVM's own Flight Recorder. */
#pragma once

#include "recording-common.h"

/* --- jfr.c: the members of HlRecorder --- */

void *jfr_create(const HlRecordTarget *target, const HlOptions *options, const char *path,
                 GError **error);
bool jfr_begin(void *state, GError **error);
bool jfr_has_ended(void *state);
bool jfr_save(void *state, HlRecordOutcome *outcome, GError **error);
void jfr_destroy(void *state);

/* --- chunks.c --- */

/* Given a folder, a JVM that exits names its file with this and its pid. */
#define JFR_FILE_PREFIX "hotspot-pid-"

/* Joins what all JVMs have written into `folder`. Returns how many bytes that is, or -1. */
int64_t jfr_join_chunks(const char *folder, const char *path, GError **error);
