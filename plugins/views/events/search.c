/* See events.h. Fields are decoded only where nothing else decides, and on all processors. */
#include "events.h"

enum {
    BLOCK = 1 << 15
};

typedef struct {
    const Question *question;
    const HlEventLog *log;
    char *folded;
    bool *kinds_match; /* by their names alone, as in the next two */
    bool *processes_match;
    bool *threads_match;
    GArray **found; /* for each block */
    uint32_t n_blocks;
    GCancellable *cancellable;
    int n_done; /* atomic, as is the next */
    int is_abandoned;
} Search;

bool events_text_holds(const char *text, const char *folded)
{
    size_t length = strlen(folded);
    for (const char *at = text; *at; at++) {
        if (*at & 0x80) {
            g_autofree char *whole = g_utf8_casefold(text, -1);
            return strstr(whole, folded) != NULL;
        }
        if ((*at | 0x20) == (*folded | 0x20) && g_ascii_strncasecmp(at, folded, length) == 0)
            return true;
    }
    return length == 0;
}

static bool task_matches(const Search *self, const char *name, int64_t id)
{
    char digits[24];
    g_snprintf(digits, sizeof digits, "%" G_GINT64_FORMAT, id);
    return events_text_holds(name, self->folded) || (id >= 0 && strstr(digits, self->folded));
}

static void judge_names(Search *self, const HlProfile *profile)
{
    self->kinds_match = g_new(bool, self->log->n_kinds + 1);
    for (HlEventKindId id = 0; id < self->log->n_kinds; id++) {
        const HlEventKind *kind = self->log->kinds[id];
        g_autofree char *name = g_strjoin("/", kind->provider, kind->name, NULL);
        self->kinds_match[id] = events_text_holds(name, self->folded);
    }
    self->processes_match = g_new(bool, hl_profile_count_processes(profile) + 1);
    for (HlProcessId id = 0; id < hl_profile_count_processes(profile); id++) {
        const HlProcess *process = hl_profile_get_process(profile, id);
        self->processes_match[id] = task_matches(self, process->name, process->pid);
    }
    self->threads_match = g_new(bool, hl_profile_count_threads(profile) + 1);
    for (HlThreadId id = 0; id < hl_profile_count_threads(profile); id++)
        self->threads_match[id] = task_matches(self, "", hl_profile_get_thread(profile, id)->tid);
}

static bool is_found(const Search *self, HlEventReader *reader, HlEventId id)
{
    const HlEventLog *log = self->log;
    const Question *question = self->question;
    HlTimeRange time = {log->time_ns[id], log->time_ns[id] + MAX(log->duration_ns[id], 0)};
    if ((question->kind != HL_NONE && log->kind[id] != question->kind) ||
        !hl_snapshot_keeps(question->snapshot, log->process[id], log->thread[id], time))
        return false;
    bool matches = self->kinds_match[log->kind[id]] ||
                   (log->process[id] != HL_NONE && self->processes_match[log->process[id]]) ||
                   (log->thread[id] != HL_NONE && self->threads_match[log->thread[id]]);
    if (matches && condition_is_empty(question->condition))
        return true;
    uint32_t count = 0;
    const HlValue *values = hl_event_reader_read(reader, log, id, &count);
    for (uint32_t i = 0; i < count && !matches; i++)
        matches = events_text_holds(values[i].text, self->folded) ||
                  events_text_holds(values[i].key, self->folded);
    return matches && condition_holds(question->condition, reader, log->duration_ns[id]);
}

static void search_block(void *data, uint32_t block)
{
    Search *self = data;
    GArray *found = self->found[block] = g_array_new(FALSE, FALSE, sizeof(HlEventId));
    if (g_atomic_int_get(&self->is_abandoned))
        return;
    g_autoptr(HlEventReader) reader = hl_event_reader_new();
    HlEventId first = block * BLOCK;
    HlEventId *ids = (void *)g_array_set_size(found, BLOCK)->data;
    guint count = 0;
    for (HlEventId id = first; id < self->log->count && id - first < BLOCK; id++) {
        ids[count] = id;
        count += is_found(self, reader, id);
    }
    g_array_set_size(found, count);
    double done = g_atomic_int_add(&self->n_done, 1) + 1;
    if (!hl_report_progress(self->cancellable, done / self->n_blocks))
        g_atomic_int_set(&self->is_abandoned, true);
}

GArray *events_search(const Question *question, GCancellable *cancellable)
{
    const HlProfile *profile = hl_snapshot_get_profile(question->snapshot);
    Search self = {question, hl_profile_get_events(profile), g_utf8_casefold(question->text, -1),
                   .cancellable = cancellable};
    judge_names(&self, profile);
    self.n_blocks = (self.log->count + BLOCK - 1) / BLOCK;
    self.found = g_new(GArray *, self.n_blocks + 1);
    hl_run_each(self.n_blocks, search_block, &self);

    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(HlEventId));
    for (uint32_t i = 0; i < self.n_blocks; i++) {
        g_array_append_vals(all, self.found[i]->data, self.found[i]->len);
        g_array_unref(self.found[i]);
    }
    g_free((void *)self.found);
    g_free(self.kinds_match);
    g_free(self.processes_match);
    g_free(self.threads_match);
    g_free(self.folded);
    /* A short search is worth showing even if a later one has begun. */
    return (uint32_t)self.n_done < self.n_blocks ? NULL : g_steal_pointer(&all);
}
