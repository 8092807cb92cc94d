/* The Profile type of V8's DevTools protocol, which .cpuprofile and trace-event files both hold. It
 * is a tree of nodes, the node of each sample, and the microseconds before each. */
#pragma once

#include <hotloupe/hotloupe.h>

#define V8_MAX_MICROSECONDS 4e15

typedef struct {
    HlBuilder *builder;
    GArray *nodes;
    GArray *links;
    GArray *samples; /* double: a node's id */
    GArray *deltas;  /* double */
    double start_us;
    bool has_call_frames;
    bool is_sorted;
    bool may_lack_nodes; /* a stack is then cut where one is missing */
} V8Profile;

V8Profile *v8_profile_new(HlBuilder *builder);
void v8_profile_free(V8Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(V8Profile, v8_profile_free)

/* Reads the members of an object that has been entered. */
void v8_profile_read(V8Profile *profile, HlJson *json);

/* For a profile that comes in chunks. */
void v8_profile_append(V8Profile *profile, const V8Profile *chunk);

/* For a tree of another origin. A root has a `parent` of -1. */
void v8_profile_add_node(V8Profile *profile, int64_t id, int64_t parent, HlFrameId frame);

/* Call these two after the last node is in. */
bool v8_profile_make_stack(V8Profile *profile, int64_t id, HlStackHandle *stack, GError **error);
bool v8_profile_add_samples(V8Profile *profile, HlMetricId metric, HlThreadId thread,
                            GError **error);
