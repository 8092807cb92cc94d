/* The frames that a program draws, as its markers show them. */
#include "model/profile-private.h"

const char *hl_profile_find_frame_marker(const HlProfile *profile)
{
    /* Those of microprofile and most engines, Firefox, Chrome, Android and DXGI. */
    static const char *const usual[] = {"Frame",      "RefreshDriverTick",     "DrawFrame",
                                        "BeginFrame", "Choreographer#doFrame", "Present"};
    g_autoptr(GHashTable) counts = g_hash_table_new(NULL, NULL);
    const char *found = NULL;
    size_t rank = G_N_ELEMENTS(usual);
    for (HlMarkerId id = 0; id < profile->markers.count && rank > 0; id++) {
        const char *name = hl_profile_get_marker(profile, id)->name;
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));
        if (count < 2)
            g_hash_table_insert(counts, (void *)name, GUINT_TO_POINTER(count + 1));
        for (size_t i = 0; count == 1 && i < rank; i++) {
            if (g_ascii_strcasecmp(name, usual[i]) == 0) {
                found = name;
                rank = i;
            }
        }
    }
    return found;
}

static HlThreadId find_busiest_thread(const HlProfile *profile, const char *name,
                                      const bool *processes)
{
    g_autofree uint32_t *counts = g_new0(uint32_t, profile->threads.count + 1);
    HlThreadId busiest = profile->threads.count;
    for (HlMarkerId id = 0; id < profile->markers.count; id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        if (processes[hl_profile_get_thread(profile, marker->thread)->process] &&
            g_str_equal(marker->name, name) && ++counts[marker->thread] > counts[busiest])
            busiest = marker->thread;
    }
    return busiest;
}

GArray *hl_profile_list_drawn_frames(const HlProfile *profile, const char *name,
                                     const bool *processes)
{
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(HlTimeRange));
    HlThreadId thread = find_busiest_thread(profile, name, processes);
    int64_t instant_ns = HL_TIME_MAX; /* whose frame ends at the next marker */
    for (HlMarkerId id = 0; id < profile->markers.count; id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        HlTimeRange time = marker->time;
        if (marker->thread != thread || !g_str_equal(marker->name, name))
            continue;
        if (instant_ns < time.start_ns)
            g_array_append_vals(frames, &(HlTimeRange){instant_ns, time.start_ns}, 1);
        instant_ns = time.start_ns == time.end_ns ? time.start_ns : HL_TIME_MAX;
        if (time.start_ns < time.end_ns)
            g_array_append_val(frames, time);
    }
    return frames;
}
