/* See compact-switches.h. A batch has a time stamp, a table of threads, their priorities, and then
 * entries. The low two bits of an entry give its form, and its other bits are, from the lowest:
 *
 *     short idle   14 ticks since the entry before
 *     idle         30 ticks
 *     lite          4 slot in the table, 3 priority, 6 cause, 17 ticks
 *     full         30 ticks, 4 slot, 6 cause, 5 priority, 17 wait of the next thread
 *
 * The cause is the reason of a wait. For a thread that does not wait, it is the thread's state plus
 * the number of reasons that this Windows has. */
#include "compact-switches.h"

#include "switches.h"

enum {
    N_SLOTS = 16,
    WINDOWS_8_BUILD = 9200,
    WINDOWS_11_BUILD = 22000,
};

typedef enum {
    FORM_SHORT_IDLE,
    FORM_IDLE,
    FORM_LITE,
    FORM_FULL,
} Form;

typedef struct {
    int64_t ticks;         /* first, for ticks.h */
    int64_t written_ticks; /* of its batch */
    uint32_t old_tid;
    uint16_t cpu;
    uint8_t cause;
    bool starts_batch;
} Entry;

GArray *etl_compact_switches_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(Entry));
}

static uint32_t get_bits(uint64_t word, unsigned lowest, unsigned count)
{
    return (uint32_t)(word >> lowest) & ((UINT32_C(1) << count) - 1);
}

/* Turns `entry` into the one that follows it. */
static void read_entry(HlCursor *payload, const uint8_t *tids, Entry *entry)
{
    static const uint8_t sizes[] = {
        [FORM_SHORT_IDLE] = 2, [FORM_IDLE] = 4, [FORM_LITE] = 4, [FORM_FULL] = 8};
    Form form = get_bits(payload->at[0], 0, 2);
    uint64_t word = sizes[form] == 2   ? hl_cursor_u16(payload)
                    : sizes[form] == 4 ? hl_cursor_u32(payload)
                                       : hl_cursor_u64(payload);
    entry->ticks += form == FORM_LITE ? get_bits(word, 15, 17) : get_bits(word, 2, 30);
    entry->old_tid = ETL_IDLE_THREAD;
    if (form == FORM_LITE || form == FORM_FULL) {
        uint32_t slot = get_bits(word, form == FORM_LITE ? 2 : 32, 4);
        entry->cause = (uint8_t)get_bits(word, form == FORM_LITE ? 9 : 36, 6);
        entry->old_tid = etl_u32_at(tids, slot * sizeof(uint32_t));
        payload->failed |= entry->old_tid == ETL_IDLE_THREAD; /* the slot is empty */
    }
}

void etl_survey_compact_switches(EtlSurvey *survey, EtlRecord *record)
{
    const EtlRecording *recording = survey->journal.recording;
    HlCursor *payload = &record->payload;
    Entry entry = {etl_recording_to_ticks(recording, hl_cursor_u64(payload)), record->ticks,
                   .cpu = record->cpu, .starts_batch = true};
    const uint8_t *tids = hl_cursor_take(payload, N_SLOTS * sizeof(uint32_t));
    hl_cursor_take(payload, N_SLOTS); /* their priorities */
    payload->failed |= !etl_recording_allows(recording, entry.ticks);

    GArray *entries = survey->compact_switches;
    guint first = entries->len;
    for (; payload->left > 0 && !payload->failed; entry.starts_batch = false) {
        read_entry(payload, tids, &entry);
        payload->failed |= !etl_recording_allows(recording, entry.ticks);
        g_array_append_val(entries, entry);
    }
    if (payload->failed)
        g_array_set_size(entries, first);
    for (guint i = first; i < entries->len; i++) {
        const Entry *added = &g_array_index(entries, Entry, i);
        etl_coverage_add_switch(&survey->coverage, record, added->ticks, added->old_tid);
    }
}

/* The lowest cause that is no reason. Windows has had 37 reasons, then 39, 40, 42 and 43. One too
 * many does no harm, since no thread leaves in state 0. */
static unsigned count_reasons(const EtlRecording *recording)
{
    const EtlFile *file = recording->files->pdata[0];
    return file->windows_build < WINDOWS_8_BUILD    ? 37
           : file->windows_build < WINDOWS_11_BUILD ? 40
                                                    : 43;
}

static bool may_lack_batches(const EtlSurvey *survey)
{
    const GPtrArray *files = survey->journal.recording->files;
    bool has_losses = survey->damage.n_damaged_bytes > 0 || survey->damage.n_damaged_records > 0;
    for (guint i = 0; i < files->len; i++) {
        const EtlFile *file = files->pdata[i];
        has_losses |= file->n_lost_events > 0 || file->n_lost_buffers > 0;
    }
    return has_losses;
}

/* A merged trace may have both forms for some time. The ordinary one says more. */
static void find_ordinary_time(const EtlSurvey *survey, int64_t *first_ticks, int64_t *last_ticks)
{
    *first_ticks = INT64_MAX;
    *last_ticks = INT64_MIN;
    for (guint i = 0; i < survey->switches->len; i++) {
        const EtlSwitch *row = &g_array_index(survey->switches, EtlSwitch, i);
        if (row->kind != HL_SWITCH_WAKE) {
            *first_ticks = MIN(*first_ticks, row->ticks);
            *last_ticks = MAX(*last_ticks, row->ticks);
        }
    }
}

/* For each entry, the thread that comes in. Where that is unknown it is the idle one. */
static uint32_t *find_new_threads(const EtlSurvey *survey)
{
    const GArray *entries = survey->compact_switches;
    uint32_t *new_tids = g_new(uint32_t, entries->len);
    g_autofree const Entry **next_on_cpu = g_new0(const Entry *, UINT16_MAX + 1);
    bool may_have_gaps = may_lack_batches(survey);
    for (guint i = entries->len; i-- > 0;) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        const Entry *next = next_on_cpu[entry->cpu];
        /* A batch is written during the switch that starts the next. */
        bool is_known =
            next && !(may_have_gaps && next->starts_batch && next->ticks > entry->written_ticks);
        new_tids[i] = is_known ? next->old_tid : ETL_IDLE_THREAD;
        next_on_cpu[entry->cpu] = entry;
    }
    return new_tids;
}

void etl_expand_compact_switches(EtlSurvey *survey)
{
    GArray *entries = survey->compact_switches;
    if (entries->len == 0)
        return;
    int64_t first_ordinary;
    int64_t last_ordinary;
    find_ordinary_time(survey, &first_ordinary, &last_ordinary);
    etl_sort_by_ticks(entries);
    g_autofree uint32_t *new_tids = find_new_threads(survey);
    unsigned n_reasons = count_reasons(survey->journal.recording);
    for (guint i = 0; i < entries->len; i++) {
        const Entry *entry = &g_array_index(entries, Entry, i);
        if (entry->ticks >= first_ordinary && entry->ticks <= last_ordinary)
            continue;
        /* An exit passes for a preemption, whose wait ends with the thread's life. */
        HlSwitchKind kind = entry->cause < n_reasons ? HL_SWITCH_BLOCK : HL_SWITCH_PREEMPT;
        etl_survey_add_switch(survey, (EtlSwitch){entry->ticks, new_tids[i], entry->old_tid,
                                                  entry->cpu, (uint8_t)kind, entry->cause});
    }
    g_free(g_array_steal(entries, NULL));
}
