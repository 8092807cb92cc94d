/* The state of a builder, shared by the files that implement it. */
#pragma once

#include "model/address-space.h"
#include "model/profile-private.h"
#include "model/stack-queue.h"

#include <hotloupe-host/load.h>

typedef struct {
    HlMarkerId marker; /* in the order that they were added */
    bool has_no_start;
    bool has_no_end;
} HlScopeRow;

typedef struct {
    int64_t time_ns;
    HlThreadId thread;
    HlThreadId waker;
    HlStackHandle stack;
    HlLabelsId reason;
    uint16_t cpu;
    uint8_t kind; /* HlSwitchKind */
} HlSwitchRow;

/* What a weight or a counter's value has above the whole number in its column. */
typedef struct {
    uint32_t table; /* the metric or the counter */
    uint32_t row;
    double fraction;
} HlFraction;

/* How an importer reaches the files that its trace refers to. All zeroes means that it cannot. */
typedef struct {
    const char *const *folders;
    HlBinary *(*open_binary)(void *finder, const HlModule *module);
    void *finder;

    /* Or NULL. It is called for the first frame of each module that a reader will have to name. */
    void (*expect_names)(void *finder, HlProfile *profile, HlModuleId module);
} HlOutsideFiles;

/* Takes the events of a live builder. All zeroes is for a file. */
typedef struct {
    void (*take)(void *data, HlBuilder *builder);
    void *data;
    int64_t due_us;
    HlStrings *strings; /* of the markers and notes that have not been taken yet */
} HlPublisher;

typedef struct HlLedger HlLedger;
typedef struct HlLogging HlLogging;

/* Any two times within this bound can be subtracted. */
#define HL_MAX_TIME ((INT64_C(1) << 62) - 1)

struct HlBuilder {
    HlProfile *profile;
    GError *error; /* the first failure */
    HlOutsideFiles outside;
    HlPublisher publisher;
    const HlOptions *options;  /* NULL unless an importer runs */
    GCancellable *cancellable; /* or NULL; it stops the sorting at the end */

    int64_t
        file_modified_at; /* Unix seconds, or 0: no recording ended after its file was written */
    bool timeless;
    int64_t first_ns;
    int64_t last_ns;

    GHashTable *process_owners; /* OS id -> the rows that had it */
    GHashTable *thread_owners;
    GHashTable *module_ids;
    GHashTable *frame_ids;
    HlVector are_modules_expected; /* bool, for the first so many */
    GHashTable *category_ids;
    GHashTable *label_ids;    /* one of the profile's sets -> its id */
    GHashTable *reason_ids;   /* the same for the reason of a wait */
    HlLabelsId labels;        /* of the samples that come next */
    GHashTable *metric_names; /* name -> the last number appended to it */

    HlVector spaces; /* HlAddressSpace, one for each process */
    HlAddressSpace kernel_space;
    HlVector mapped_bodies;         /* HlStoredBody *; those with a number are the profile's */
    struct HlResolvedSet *resolved; /* a cache, or NULL */

    HlStackQueue *stack_queue;
    uint32_t n_stack_handles;
    bool has_merged_stacks; /* the profile has them already, and a handle is an id */
    bool has_pause_leaves;  /* see HL_FRAME_IN_PAUSE */
    HlStackHandle no_stack; /* HL_NONE until a sample needs it */

    HlVector scopes;        /* HlScopeRow */
    uint32_t n_reversed;    /* of the markers; see hl_builder_reverse_scopes() */
    HlVector switches;      /* HlSwitchRow */
    HlVector memory_events; /* HlMemoryEvent */
    HlLedger *ledger;       /* or NULL */
    HlTimeRange switches_cover;
    bool has_all_switches;
    HlMetricId path; /* the empty metric that is to be the critical path, or HL_NONE */

    HlReadDepth depth;
    const char *const *event_metrics; /* or NULL */
    GPtrArray *decoders;              /* HlEventDecoder; or NULL */
    HlLogging *logging;               /* or NULL */

    HlVector weight_fractions;  /* HlFraction */
    HlVector counter_fractions; /* the same */
    GHashTable *negatives;      /* HlMetricId -> the metric of its negative weights */
};

void hl_builder_fail(HlBuilder *builder, HlError code, const char *message);

/* Whether `id` is below `count`. If not, the builder fails. */
bool hl_builder_check_id(HlBuilder *builder, uint32_t id, uint32_t count);

/* The same for a process and a thread that may be HL_NONE. `process` becomes the thread's. */
bool hl_builder_check_task(HlBuilder *builder, HlProcessId *process, HlThreadId thread);

/* The same for a stretch of time that is not a part of the trace's own. */
bool hl_builder_check_times(HlBuilder *builder, int64_t start_ns, int64_t duration_ns);

/* Appends a copy of `row` and returns its id. HL_NONE means that the builder failed. */
uint32_t hl_builder_append(HlBuilder *builder, HlVector *table, const void *row, size_t size);

static inline const char *hl_builder_intern(HlBuilder *builder, const char *text)
{
    return hl_strings_add(builder->profile->strings, text);
}

/* Makes the builder live. When `take` is called, the stacks are merged, every handle has become an
 * id, and the markers point at their fields. Afterwards the builder forgets all but its tables. */
void hl_builder_set_publisher(HlBuilder *builder, void (*take)(void *data, HlBuilder *builder),
                              void *data);

/* Waits for the stacks, turns every handle into an id, and points the markers at their fields.
 * False for lack of memory. */
bool hl_builder_settle_events(HlBuilder *builder);

/* The order of `count` markers by their starts, outer ones first; NULL for lack of memory. They
 * are those of `scopes`, or all if that is NULL. */
uint32_t *hl_builder_order_markers(const HlBuilder *builder, const HlScopeRow *scopes,
                                   uint32_t count);

/* Brings the column of labels up to the length of the others. */
void hl_builder_label_last_sample(HlBuilder *builder, HlMetricStore *store);

/* These settle what the `real` functions were given, before anything is sorted. A metric's `stack`
 * column must hold ids by then. False for lack of memory. */
bool hl_builder_round_weights(HlBuilder *builder);
void hl_builder_round_counters(HlBuilder *builder);
void hl_builder_explain_negative_weights(HlBuilder *builder);

/* These add the derived metrics, once all else is in. False for lack of memory. */
bool hl_builder_finish_scopes(HlBuilder *builder);
bool hl_builder_finish_switches(HlBuilder *builder);
bool hl_builder_finish_memory(HlBuilder *builder);
void hl_builder_finish_blocks(HlBuilder *builder);

/* Takes out of `order`, which lists the switches by time, those of the processes that a filtered
 * trace is not about. Returns how many are left. `samples` may be HL_NONE. */
uint32_t hl_builder_drop_bystanders(HlBuilder *builder, HlMetricId samples, uint32_t *order);

/* These come once the trace's time is settled. False for lack of memory. */
bool hl_builder_finish_events(HlBuilder *builder);
bool hl_builder_finish_transfers(HlBuilder *builder);
void hl_logging_free(HlLogging *self);

/* After hl_builder_settle_events(). */
void hl_builder_add_event_metrics(HlBuilder *builder);

/* Once the profile is finished. */
void hl_builder_finish_critical_path(HlBuilder *builder);

/* As their public forms, but for memory of any process, and for a part of a block. */
HlBlockId hl_builder_allocate_for(HlBuilder *builder, HlProcessId process, int64_t time_ns,
                                  HlThreadId thread, HlStackHandle stack, int64_t bytes);
void hl_builder_free_part(HlBuilder *builder, int64_t time_ns, HlBlockId block, int64_t bytes);
void hl_ledger_free(HlLedger *self);

/* Appends a state to a thread's schedule. */
void hl_builder_add_state(HlBuilder *builder, HlScheduleStore *store, int64_t time_ns,
                          HlThreadState state, HlThreadId waker, HlStackHandle waker_stack);

/* Gives the profile a copy of a body, which gets the next number. */
void hl_builder_add_body(HlBuilder *builder, const HlStoredBody *body);

void hl_builder_find_module_copies(HlBuilder *builder);
void hl_builder_add_rule_categories(HlBuilder *builder);
GHashTable *hl_owners_new(void);
GHashTable *hl_frame_ids_new(void);
void hl_builder_clear_spaces(HlBuilder *builder);
