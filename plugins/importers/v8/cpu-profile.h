/* The Profile type of V8's DevTools protocol, which .cpuprofile and trace-event files both hold. It
 * is a tree of nodes, the node of each sample, and the microseconds before each. A node also counts
 * its samples, in all and by line, and may have only those counts.
 *
 * cpu-profile.c reads it, and cpu-samples.c makes its stacks and samples. */
#pragma once

#include "frames.h"

#define V8_MAX_MICROSECONDS 4e15

typedef struct {
    int64_t id;
    HlFrameId frame; /* HL_NONE for "(root)" */
    uint32_t n_hits;
    GArray *ticks; /* V8Ticks, or NULL */
    double bytes;  /* in a heap profile, which is the same tree without times */

    /* For cpu-samples.c. */
    enum {
        V8_UNSEEN,
        V8_ON_PATH,
        V8_STACKED
    } state;
    HlStackHandle callers;
    HlStackHandle stack;
    uint32_t n_samples;
    uint32_t stride;
    uint32_t turn;
} V8Node;

/* The hits on one line. */
typedef struct {
    double end; /* their number, with those of the node's earlier lines */
    HlFrameId frame;
    HlStackHandle stack; /* HL_NONE until a sample needs it */
} V8Ticks;

typedef struct {
    int64_t child;
    int64_t parent;
} V8Link;

typedef struct {
    V8Frames *frames;
    GArray *nodes;
    GArray *links;
    GArray *samples;    /* double, as are the next three: a node's id */
    GArray *deltas;     /* a file has these, or */
    GArray *timestamps; /* these, or no times for its samples */
    GArray *lines;      /* of the first samples, or of all; 0 where unknown */
    double start_us;
    double end_us;
    bool has_call_frames;
    bool is_heap;
    bool is_sorted;
    bool may_lack_nodes; /* a stack is then cut where one is missing */
} V8Profile;

V8Profile *v8_profile_new(V8Frames *frames);
void v8_profile_free(V8Profile *profile);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(V8Profile, v8_profile_free)

/* Reads the members of an object that has been entered. */
void v8_profile_read(V8Profile *profile, HlJson *json);

/* For a profile that comes in chunks. Takes the chunk's nodes. */
void v8_profile_append(V8Profile *profile, V8Profile *chunk);

/* For a tree of another origin. A root has a `parent` of -1. */
void v8_profile_add_node(V8Profile *profile, int64_t id, int64_t parent, HlFrameId frame);

/* Whether it says how long its samples took. If not, each weighs 1. */
bool v8_profile_has_durations(const V8Profile *profile);

/* Call these after the last node is in. */
bool v8_profile_make_stack(V8Profile *profile, int64_t id, HlStackHandle *stack, GError **error);
bool v8_profile_add_sizes(V8Profile *profile, HlMetricId metric, HlThreadId thread, GError **error);
bool v8_profile_add_samples(V8Profile *profile, HlMetricId metric, HlThreadId thread,
                            GError **error);
