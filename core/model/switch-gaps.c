/* A trace that was filtered to some processes keeps every switch that one of their threads took
 * part in. So it also has a few of the threads that they took turns with. Those would seem to run
 * or to wait for all the time between the few. */
#include "model/builder-private.h"

#include <glib/gi18n-lib.h>

enum {
    SWITCHES_PER_GAP = 20, /* with more gaps, a process or a trace is not whole */
    LEAST_GAPS = 20,
};

typedef struct {
    uint64_t n_switches;
    uint64_t n_gaps; /* two switches in a row that go the same way */
    bool is_sampled;
} Tally;

static bool is_whole(const Tally *tally)
{
    return tally->is_sampled && tally->n_gaps * SWITCHES_PER_GAP <= tally->n_switches;
}

static Tally *get_tally(const HlBuilder *builder, Tally *tallies, HlThreadId thread)
{
    return &tallies[hl_profile_get_thread(builder->profile, thread)->process];
}

static void explain(HlBuilder *builder)
{
    hl_builder_add_note(
        builder, &(HlNote){sizeof(HlNote), "filtered-switches", _("Only some processes have waits"),
                           _("The trace seems to be filtered. Other processes have only a few of "
                             "their context switches, and those are left out."),
                           _("Open the recording as it was before it was filtered.")});
}

uint32_t hl_builder_drop_bystanders(HlBuilder *builder, HlMetricId samples, uint32_t *order)
{
    const HlProfile *profile = builder->profile;
    const HlSwitchRow *rows = builder->switches.data;
    uint32_t count = builder->switches.count;
    g_autofree Tally *tallies = g_new0(Tally, profile->processes.count + 1);
    g_autofree uint8_t *last_ways = g_new0(uint8_t, profile->threads.count + 1);
    Tally all = {.is_sampled = true};
    for (uint32_t i = 0; i < count; i++) {
        const HlSwitchRow *row = &rows[order[i]];
        uint8_t way = 1 + (row->kind == HL_SWITCH_IN);
        if (row->kind >= HL_SWITCH_WAKE)
            continue;
        Tally *own = get_tally(builder, tallies, row->thread);
        own->n_switches++;
        all.n_switches++;
        own->n_gaps += last_ways[row->thread] == way;
        all.n_gaps += last_ways[row->thread] == way;
        last_ways[row->thread] = way;
    }
    if (all.n_gaps < LEAST_GAPS || is_whole(&all) || samples == HL_NONE)
        return count;

    const HlVector *sampled = &HL_AT(&profile->metrics, HlMetricStore, samples).thread;
    for (uint32_t i = 0; i < sampled->count; i++)
        get_tally(builder, tallies, HL_AT(sampled, HlThreadId, i))->is_sampled = true;
    bool has_whole = false;
    for (HlProcessId id = 0; id < profile->processes.count; id++)
        has_whole |= is_whole(&tallies[id]) && tallies[id].n_switches > 0;
    if (!has_whole) /* then switches were lost, and not filtered */
        return count;
    uint32_t n_kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        order[n_kept] = order[i];
        n_kept += is_whole(get_tally(builder, tallies, rows[order[i]].thread));
    }
    builder->has_all_switches = false;
    explain(builder);
    return n_kept;
}
