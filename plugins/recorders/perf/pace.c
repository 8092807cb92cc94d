/* See pace.h. */
#include "pace.h"

enum {
    /* With a wake-up each, this many switches in this time make 640 MB a second. */
    TOO_MANY = 2000,
    SHORT_US = 100000,

    /* A quarter of that rate, for so long that a pause in reading does not pass for it. */
    FEW = 1500,
    LONG_US = 300000,
};

bool perf_pace_update(PerfPace *self, int64_t now_us, uint64_t n_switches)
{
    uint64_t count = n_switches - self->n_before;
    bool is_over = now_us - self->since_us >= (self->is_brief ? LONG_US : SHORT_US);
    bool changes = self->is_brief ? is_over && count < FEW : count >= TOO_MANY;
    if (is_over) {
        self->since_us = now_us;
        self->n_before = n_switches;
    }
    self->is_brief ^= changes;
    self->was_ever_brief |= self->is_brief;
    return changes;
}
