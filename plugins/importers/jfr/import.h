/* What the parts of the importer share. Each `jfr_take_` function is a JfrHandler of a JfrImport.
 */
#pragma once

#include "chunk.h"

#include <hotloupe/builder.h>

typedef enum {
    JFR_METRIC_CPU,
    JFR_METRIC_WALL,
    JFR_METRIC_SAMPLES,
    JFR_METRIC_NATIVE,
    JFR_METRIC_ALLOCATED,
    JFR_METRIC_CONTENTION,
    JFR_METRIC_WAIT,
    JFR_N_METRICS,
} JfrMetric;

/* What async-profiler's settings say of its samples. It writes them in its first chunk only. */
typedef struct {
    bool is_async; /* false while the JDK is the one that samples */
    JfrMetric event;
    int64_t interval_ns; /* 0 for the default */
    bool has_wall;       /* beside `event` */
    int64_t wall_interval_ns;
} JfrSampling;

typedef struct {
    int64_t time_ns;
    int64_t bytes;
    HlThreadId thread;
} JfrAllocation;

/* One run of a JVM. A file has several if recordings were joined. */
typedef struct {
    HlRowKey key; /* its pid and when it started */
    HlProcessId process;
    HlTimeRange time; /* of its chunks */
    JfrSampling sampling;
    GArray *allocated;       /* JfrAllocation: those that are known by their buffers */
    GArray *sampled;         /* and those that the JDK has sampled */
    GHashTable *collections; /* collections.c */
    HlThreadId collector;    /* these three are HL_NONE until they are needed */
    HlThreadId unknown_thread;
    HlCounterId heap;
} JfrJvm;

typedef struct JfrStacks JfrStacks;

typedef struct {
    HlBuilder *builder;
    JfrChunk chunk;
    JfrJvm *jvm;               /* of the chunk */
    GPtrArray *jvms;           /* in order */
    GHashTable *jvms_by_start; /* owns them */
    GHashTable *threads;       /* tasks.c */
    GHashTable *allocators;    /* allocations.c */
    JfrStacks *stacks;
    HlMetricId metrics[JFR_N_METRICS]; /* HL_NONE until they are needed */

    bool has_events;
    bool is_cut;
    bool is_unfinished;
    bool is_damaged;
    bool has_cut_stacks;
    bool has_lost_events;
    double n_cpu_samples;
    double n_lost_samples;
} JfrImport;

/* --- tasks.c: processes and threads --- */

void jfr_take_jvm(void *data, const JfrRecord *event);

/* After that: the chunk is of the JVM that it names, or else of the one before. */
void jfr_enter_chunk(JfrImport *import);
void jfr_jvm_clear(void *jvm);

HlThreadId jfr_get_thread(JfrImport *import, const JfrRecord *event, JfrRole role);

/* The thread on which collections are shown. The file ties them to none, or to several. */
HlThreadId jfr_get_collector(JfrImport *import, JfrJvm *jvm);

/* --- stacks.c --- */

JfrStacks *jfr_stacks_new(void);
void jfr_stacks_free(JfrStacks *stacks);

/* Keys mean something else in each chunk. */
void jfr_stacks_forget(JfrStacks *stacks);

/* False if a part of the event's stack was lost with the end of its chunk. */
bool jfr_get_stack(JfrImport *import, const JfrRecord *event, HlStackHandle *stack);

/* The event's class, as in "java.lang.String" or "byte[]", or "?". */
const char *jfr_get_class_name(JfrImport *import, const JfrRecord *event);

/* `stack`, and below it a frame for the event's class, as in "[new byte[]]". */
HlStackHandle jfr_add_new_object(JfrImport *import, const JfrRecord *event, HlStackHandle stack);

/* --- samples.c --- */

HlMetricId jfr_get_metric(JfrImport *import, JfrMetric metric);
void jfr_take_setting(void *data, const JfrRecord *event);

/* After the settings: adds the metric of the chunk's samples, so that it is the first. */
void jfr_expect_samples(JfrImport *import);
void jfr_take_sample(void *data, const JfrRecord *event);

/* --- allocations.c --- */

/* These two see a chunk's events before any is added. */
void jfr_take_thread_start(void *data, const JfrRecord *event);
void jfr_preview_allocation_sample(void *data, const JfrRecord *event);

void jfr_take_allocation(void *data, const JfrRecord *event);
void jfr_add_allocation_rate(JfrImport *import, const JfrJvm *jvm);

/* --- waits.c --- */

void jfr_take_wait(void *data, const JfrRecord *event);

/* --- collections.c --- */

void jfr_take_collection_part(void *data, const JfrRecord *event);
void jfr_add_collections(JfrImport *import, JfrJvm *jvm);
void jfr_collection_clear(void *collection);

/* --- notes.c --- */

void jfr_take_loss(void *data, const JfrRecord *event);

/* False if damage has left nothing to show. */
bool jfr_add_notes(JfrImport *import, GError **error);
