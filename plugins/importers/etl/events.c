/* See events.h. */
#include "events.h"

#include "format.h"

static void clear_lane(void *data)
{
    EtlLane *lane = data;
    g_array_unref(lane->events);
    g_array_unref(lane->runtime_ticks);
    g_array_unref(lane->late_halves);
    g_array_unref(lane->logged_ticks);
}

void etl_lanes_init(EtlLanes *lanes)
{
    *lanes = (EtlLanes){hl_keyed_table_new(clear_lane), g_ptr_array_new()};
}

void etl_lanes_clear(EtlLanes *lanes)
{
    g_hash_table_unref(lanes->by_key);
    g_ptr_array_unref(lanes->all);
}

EtlLane *etl_lanes_get(EtlLanes *lanes, uint32_t tid, uint16_t cpu)
{
    /* Idle CPUs often sample on the same tick. Other threads move between a stack's two halves. */
    uint64_t id = tid == ETL_IDLE_THREAD ? (uint64_t)cpu << 32 : tid;
    if (lanes->last && lanes->last->key.numbers[0] == id)
        return lanes->last;
    EtlLane *lane = hl_keyed_table_ensure(lanes->by_key, HL_ROW_KEY(id), sizeof *lane);
    if (!lane->events) {
        lane->tid = tid;
        lane->pid = tid == ETL_IDLE_THREAD ? ETL_KERNEL_PROCESS : -1;
        lane->events = g_array_new(FALSE, FALSE, sizeof(EtlEvent));
        lane->runtime_ticks = g_array_new(FALSE, FALSE, sizeof(int64_t));
        lane->late_halves = g_array_new(FALSE, FALSE, sizeof(EtlLateHalf));
        lane->logged_ticks = g_array_new(FALSE, FALSE, sizeof(int64_t));
        g_ptr_array_add(lanes->all, lane);
    }
    return lanes->last = lane;
}

/* Only where no event is, from which it would take the stack. */
static void add_logged_events(EtlLane *lane)
{
    guint n_known = lane->events->len;
    guint next = 0;
    etl_sort_by_ticks(lane->logged_ticks);
    const int64_t *ticks = (const void *)lane->logged_ticks->data;
    for (guint i = 0; i < lane->logged_ticks->len; i++) {
        while (next < n_known && g_array_index(lane->events, EtlEvent, next).ticks < ticks[i])
            next++;
        if ((i == 0 || ticks[i - 1] != ticks[i]) &&
            (next == n_known || g_array_index(lane->events, EtlEvent, next).ticks != ticks[i]))
            etl_lane_add(
                lane, (EtlEvent){ticks[i], .kind = ETL_EVENT_LOGGED, .flags = ETL_EVENT_IN_KERNEL});
    }
    g_free(g_array_steal(lane->logged_ticks, NULL));
    if (lane->events->len > n_known)
        etl_sort_by_ticks(lane->events);
}

void etl_lanes_sort(EtlLanes *lanes)
{
    for (guint i = 0; i < lanes->all->len; i++) {
        EtlLane *lane = lanes->all->pdata[i];
        etl_sort_by_ticks(lane->events);
        add_logged_events(lane);
        etl_sort_by_ticks(lane->runtime_ticks);
    }
}

void etl_lane_add(EtlLane *lane, EtlEvent event)
{
    event.kernel_half = HL_NONE;
    event.user_half = HL_NONE;
    g_array_append_val(lane->events, event);
}

EtlEvent *etl_lane_find(EtlLane *lane, int64_t ticks)
{
    EtlEvent *events = (void *)lane->events->data;
    guint count = lane->events->len;
    guint index = lane->next_guess;
    if (index >= count || events[index].ticks < ticks ||
        (index > 0 && events[index - 1].ticks >= ticks))
        index = etl_bisect(lane->events, ticks);
    if (index >= count)
        return NULL;
    lane->next_guess = index + (events[index].ticks == ticks);
    return &events[index];
}
