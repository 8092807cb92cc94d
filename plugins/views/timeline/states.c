/* Whether a thread ran, was ready or was blocked, where the trace has context switches. */
#include "timeline.h"

#include <glib/gi18n-lib.h>

static double get_column(const Charts *charts, int64_t time_ns)
{
    double along = (double)(time_ns - charts->time.start_ns) /
                   (double)MAX(charts->time.end_ns - charts->time.start_ns, 1);
    return CLAMP(along, 0, 1) * charts->n_columns;
}

StateShares *states_chart(const Charts *charts, const HlSchedule *schedule)
{
    StateShares *shares = g_new0(StateShares, charts->n_columns + 1);
    uint32_t first = hl_schedule_find(schedule, charts->time.start_ns);
    for (uint32_t i = first == HL_NONE ? 0 : first;
         i + 1 < schedule->count && schedule->time_ns[i] < charts->time.end_ns; i++) {
        double from = get_column(charts, schedule->time_ns[i]);
        double to = get_column(charts, schedule->time_ns[i + 1]);
        for (int column = (int)from; column < to; column++)
            shares[column][schedule->state[i]] += (float)(MIN(to, column + 1) - MAX(from, column));
    }
    return shares;
}

void states_sum(const HlSchedule *schedule, HlTimeRange range, int64_t *sums)
{
    for (uint32_t i = 0; i + 1 < schedule->count; i++)
        sums[schedule->state[i]] += MAX(MIN(schedule->time_ns[i + 1], range.end_ns) -
                                            MAX(schedule->time_ns[i], range.start_ns),
                                        0);
}

const char *states_get_name(HlThreadState state)
{
    return state == HL_THREAD_RUNNING ? _("Running")
           : state == HL_THREAD_READY ? _("Ready")
                                      : _("Blocked");
}

HlColorRole states_get_color(HlThreadState state)
{
    return state == HL_THREAD_RUNNING ? HL_COLOR_RUNNING
           : state == HL_THREAD_READY ? HL_COLOR_READY
                                      : HL_COLOR_BLOCKED;
}

char *states_name_waker(const HlProfile *profile, const HlSchedule *schedule, uint32_t index)
{
    HlThreadId waker = schedule->waker[index + (schedule->state[index] == HL_THREAD_BLOCKED)];
    /* Translators: a thread's name and its id. */
    return waker == HL_NONE
               ? NULL
               : g_strdup_printf(_("Woken by %s %.0f"), hl_profile_get_thread_title(profile, waker),
                                 (double)hl_profile_get_thread(profile, waker)->tid);
}

void states_describe(const HlProfile *profile, HlThreadId thread, int64_t time_ns, GString *text)
{
    const HlSchedule *schedule = hl_profile_get_schedule(profile, thread);
    uint32_t index = schedule ? hl_schedule_find(schedule, time_ns) : HL_NONE;
    if (!schedule || index == HL_NONE || schedule->state[index] == HL_THREAD_UNKNOWN)
        return;
    int64_t length_ns = schedule->time_ns[index + 1] - schedule->time_ns[index];
    g_autofree char *waker = states_name_waker(profile, schedule, index);
    g_string_append_printf(text, "%s%s · %s%s%s", text->len ? "\n" : "",
                           states_get_name(schedule->state[index]),
                           hl_format_weight(HL_UNIT_NANOSECONDS, length_ns).text,
                           waker ? " · " : "", waker ? waker : "");
}
