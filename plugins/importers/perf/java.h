/* Follows the files in which our agent lists the code of each JVM. See java-list.h. */
#pragma once

#include "java-code.h"
#include "survey.h"
#include "tasks.h"

typedef struct PerfJava PerfJava;

PerfJava *perf_java_new(const PerfRecording *recording, const PerfSurvey *survey, PerfTasks *tasks,
                        HlBuilder *builder);
void perf_java_free(PerfJava *self);

/* Takes each mapping, as it is applied. */
void perf_java_note_mapping(PerfJava *self, const PerfChange *mapping);

/* Reads what has been listed since the last call. The recording has been read up to `last_ns`.
 * Unless that is HL_TIME_MAX, the files may still grow. */
void perf_java_read(PerfJava *self, int64_t last_ns);

/* NULL unless the process is a JVM whose code is listed, or may yet be. */
PerfJavaCode *perf_java_get_code(const PerfJava *self, HlProcessId process);

/* The time up to which the code of a process is known, or HL_TIME_MAX if all of it is. */
int64_t perf_java_get_ready_time(const PerfJava *self, HlProcessId process);

/* Adds a note if a list is damaged. */
void perf_java_explain(const PerfJava *self);
