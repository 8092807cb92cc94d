/* Random profiles that remember what went into them, so that a test can work out any answer without
 * asking core. A function is one letter, and a call path is a string of them, root first. */
#pragma once

#include "support.h"

enum {
    N_PROCESSES = 3,
    N_THREADS = 6, /* thread t belongs to process t % N_PROCESSES */
    N_METRICS = 3, /* the last has no samples */
    N_PLACES = 24,
    FIRST_ADDRESS_PLACE = 8, /* the trace names those before it; a symbol reader, the others */
    TIME_SPAN = 200,
};

/* The letters of the two made-up functions. */
#define UNNAMED 'U'
#define NO_STACK 'N'

typedef struct {
    HlMetricId metric;
    int64_t time_ns; /* from the start of the trace */
    HlThreadId thread;
    int64_t weight;
    const GByteArray *places; /* root first */
} FedSample;

typedef struct {
    GArray *samples;   /* FedSample */
    GPtrArray *stacks; /* GByteArray */
    HlRegistry *registry;
    HlProfile *profile;
} RandomProfile;

RandomProfile *random_profile_new(GRand *rand, int n_samples);
void random_profile_free(RandomProfile *fed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RandomProfile, random_profile_free)

/* The functions at a place: the one that holds its code, then those inlined into it. */
const char *get_chain(uint8_t place);

char get_letter(const HlFunction *function);
