/* The storage behind a log of events. */
#pragma once

#include "model/layout.h"

typedef struct {
    HlEventKindId kind;
    const char *text; /* of its layout */
    uint32_t pointer_size;
    HlLayout *layout;

    /* Only while it is built. */
    HlEventPhase phase;
    HlEventMarking marking;
    const char *span;
} HlFormRow;

typedef struct {
    HlEventKind kind;
    GArray *fields; /* HlEventField */
    bool has_namesake;
} HlKindRow;

/* In `bytes`, this comes before each event's own. */
typedef struct {
    HlEventFormId form;
    uint32_t size;
} HlEventHead;

typedef struct HlEventStore {
    HlEventLog log; /* its columns point into the vectors once it is finished */
    HlVector time_ns;
    HlVector duration_ns;
    HlVector kind;
    HlVector process;
    HlVector thread;
    HlVector stack;
    HlVector place;   /* uint64_t: of its head in `bytes`, or its marker's id */
    GPtrArray *kinds; /* HlKindRow */
    GArray *forms;    /* HlFormRow */
    GBytes *bytes;
    const HlProfile *markers_of; /* if the events are markers; else NULL */

    GHashTable *kind_ids;  /* by provider and name */
    GHashTable *field_ids; /* by kind and key */
} HlEventStore;

HlEventStore *hl_event_store_new(void);
void hl_event_store_free(HlEventStore *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlEventStore, hl_event_store_free)

/* The texts must be the profile's own. */
HlEventKindId hl_event_store_add_kind(HlEventStore *store, const char *provider, const char *name);
void hl_event_store_add_field(HlEventStore *store, HlEventKindId kind, HlEventField field);

/* False for lack of memory, as in the next. */
bool hl_event_store_append(HlEventStore *store, const HlLoggedEvent *event, HlEventKindId kind,
                           uint64_t place);
bool hl_event_store_sort(HlEventStore *store, GCancellable *cancellable);

/* Fills in `log`. */
void hl_event_store_finish(HlEventStore *store);

/* A log of a profile's markers, in their order. */
HlEventStore *hl_event_store_new_for_markers(const HlProfile *profile);

/* The form and the bytes of an event that is no marker. */
const HlFormRow *hl_event_store_get_bytes(const HlEventStore *store, HlEventId event,
                                          HlCursor *bytes);
