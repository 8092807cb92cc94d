/* See frame-list.h. */
#include "frame-list.h"

#include <glib/gi18n-lib.h>

typedef struct {
    const char *name;
    uint32_t count;
    HlMarkerId first;
} Tally;

static int compare_tallies(const void *left, const void *right)
{
    const Tally *a = left;
    const Tally *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : a->first < b->first ? -1 : 1;
}

/* The names of markers, commonest first. */
static GArray *tally_names(const HlProfile *profile)
{
    GArray *tallies = g_array_new(FALSE, FALSE, sizeof(Tally));
    g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const char *name = hl_profile_get_marker(profile, id)->name;
        guint place = GPOINTER_TO_UINT(g_hash_table_lookup(places, name));
        if (place == 0) {
            place = g_array_append_vals(tallies, &(Tally){name, 0, id}, 1)->len;
            g_hash_table_insert(places, (void *)name, GUINT_TO_POINTER(place));
        }
        g_array_index(tallies, Tally, place - 1).count++;
    }
    g_array_sort(tallies, compare_tallies);
    return tallies;
}

void frames_list_choices(HlSnapshot *snapshot, HlChoices *choices)
{
    g_autoptr(GArray) tallies = tally_names(hl_snapshot_get_profile(snapshot));
    hl_choices_add(choices, "", _("Automatic"));
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        if (tally->count > 1 && *tally->name)
            hl_choices_add(choices, tally->name, tally->name);
    }
}

/* The profile's own copy of the name. For "", the one that most looks like a frame's. */
static const char *find_name(const HlProfile *profile, const char *wanted)
{
    if (!*wanted)
        return hl_profile_find_frame_marker(profile);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        if (g_str_equal(hl_profile_get_marker(profile, id)->name, wanted))
            return hl_profile_get_marker(profile, id)->name;
    }
    return NULL;
}

/* Of the threads that the filter keeps, the one with the most of these markers. */
static HlThreadId find_thread(const HlSnapshot *snapshot, const char *name)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    g_autofree uint32_t *counts = g_new0(uint32_t, hl_profile_count_threads(profile) + 1);
    HlThreadId busiest = hl_profile_count_threads(profile);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        if (marker->name == name && hl_snapshot_keeps_thread(snapshot, marker->thread) &&
            ++counts[marker->thread] > counts[busiest])
            busiest = marker->thread;
    }
    return busiest;
}

static void add_frame(Frames *self, HlMarkerId marker, uint32_t number, HlTimeRange time)
{
    int64_t length_ns = time.end_ns - time.start_ns;
    if (length_ns > self->budget_ns)
        g_array_append_val(self->slow, self->starts->len);
    g_array_append_val(self->starts, time.start_ns);
    g_array_append_val(self->lengths, length_ns);
    g_array_append_val(self->markers, marker);
    g_array_append_val(self->numbers, number);
    self->worst_ns = MAX(self->worst_ns, length_ns);
}

static int compare_lengths(const void *left, const void *right)
{
    return (*(const int64_t *)left > *(const int64_t *)right) -
           (*(const int64_t *)left < *(const int64_t *)right);
}

static void add_frames(Frames *self, const HlSnapshot *snapshot)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    HlThreadId thread = find_thread(snapshot, self->name);
    HlMarkerId instant = HL_NONE; /* whose frame ends at the next marker */
    uint32_t number = 0;
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        if (marker->name != self->name || marker->thread != thread)
            continue;
        if (instant != HL_NONE && hl_snapshot_keeps_marker(snapshot, instant))
            add_frame(self, instant, number,
                      (HlTimeRange){hl_profile_get_marker(profile, instant)->time.start_ns,
                                    marker->time.start_ns});
        number++;
        instant = marker->time.end_ns == marker->time.start_ns ? id : HL_NONE;
        if (instant == HL_NONE && hl_snapshot_keeps_marker(snapshot, id))
            add_frame(self, id, number, marker->time);
    }
    g_autoptr(GArray) sorted = g_array_copy(self->lengths);
    g_array_sort(sorted, compare_lengths);
    self->median_ns = sorted->len ? g_array_index(sorted, int64_t, (sorted->len - 1) / 2) : 0;
}

Frames *frames_new(const HlSnapshot *snapshot, const char *marker, double fps)
{
    Frames *self = g_new(Frames, 1);
    *self = (Frames){
        find_name(hl_snapshot_get_profile(snapshot), marker),
        frames_get_budget(fps),
        g_array_new(FALSE, FALSE, sizeof(int64_t)),
        g_array_new(FALSE, FALSE, sizeof(int64_t)),
        g_array_new(FALSE, FALSE, sizeof(HlMarkerId)),
        g_array_new(FALSE, FALSE, sizeof(uint32_t)),
        g_array_new(FALSE, FALSE, sizeof(uint32_t)),
    };
    if (self->name)
        add_frames(self, snapshot);
    return self;
}

void frames_free(void *frames)
{
    Frames *self = frames;
    GArray *columns[] = {self->starts, self->lengths, self->markers, self->numbers, self->slow};
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++)
        g_array_unref(columns[i]);
    g_free(self);
}

void frames_explain_emptiness(const Frames *frames, const char **title, const char **advice)
{
    *title = _("No frames");
    *advice = frames->name ? _("The filter keeps none of them.")
                           : _("Choose a marker that repeats once in each frame.");
}

uint32_t frames_find(const Frames *frames, int64_t time_ns)
{
    uint32_t end =
        hl_times_bisect((const void *)frames->starts->data, frames->starts->len, time_ns + 1);
    return MAX(end, 1) - 1;
}

uint32_t frames_find_selected(const Frames *frames, HlAnalysis *analysis)
{
    HlTimeRange range = hl_analysis_get_selected_range(analysis);
    uint32_t index = frames_find(frames, range.start_ns);
    HlTimeRange time = frames_get_time(frames, index);
    return time.start_ns == range.start_ns && time.end_ns == range.end_ns ? index : HL_NONE;
}

uint32_t frames_find_next(const Frames *frames, HlAnalysis *analysis, int direction)
{
    int64_t from = frames_find_selected(frames, analysis);
    if (from == HL_NONE)
        return frames_find(frames, hl_analysis_get_visible_time(analysis).start_ns);
    return (uint32_t)CLAMP(from + direction, 0, (int64_t)frames->starts->len - 1);
}

void frames_select(const Frames *frames, HlAnalysis *analysis, uint32_t index)
{
    hl_analysis_select_marker(analysis, g_array_index(frames->markers, HlMarkerId, index));
    hl_analysis_select_range(analysis, frames_get_time(frames, index), false);
}

void frames_go_to(const Frames *frames, HlAnalysis *analysis, uint32_t index)
{
    HlTimeRange time = frames_get_time(frames, index);
    int64_t margin = MAX((time.end_ns - time.start_ns) / 2, frames->median_ns);
    frames_select(frames, analysis, index);
    hl_analysis_set_visible_time(analysis,
                                 (HlTimeRange){time.start_ns - margin, time.end_ns + margin});
}

char *frames_dup_title(const Frames *frames, uint32_t index, bool with_budget)
{
    int64_t length_ns = g_array_index(frames->lengths, int64_t, index);
    return g_strdup_printf(
        /* Translators: a frame's number and its duration. */
        with_budget && length_ns > frames->budget_ns ? _("Frame %s · %s, over budget")
                                                     : _("Frame %s · %s"),
        hl_format_count(g_array_index(frames->numbers, uint32_t, index)).text,
        hl_format_weight(HL_UNIT_NANOSECONDS, length_ns).text);
}
