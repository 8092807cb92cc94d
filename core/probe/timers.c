/* Sums each scope by frame, for the overlay. A scope counts in the frame in which it ends. */
#include "internal.h"

static HlpTimers sums;
static uint8_t timer_places[HLP_MAX_NAMES][3]; /* for a CPU, a GPU and a counter; 0 is none */
static uint32_t are_timers_locked;             /* atomic */

static void advance_timers(void)
{
    uint32_t frame = hlp_count_frames();
    if (frame - sums.frame > HLP_SHOWN_FRAMES)
        sums.frame = frame - HLP_SHOWN_FRAMES;
    for (; sums.frame != frame; sums.frame++) {
        uint32_t next = (sums.frame + 1) % HLP_SHOWN_FRAMES;
        for (HlpTimer *timer = sums.timers; timer < sums.timers + sums.count; timer++) {
            timer->values[next] = timer->kind == HLP_KIND_REAL_COUNT
                                      ? timer->values[sums.frame % HLP_SHOWN_FRAMES]
                                      : 0;
            timer->calls[next] = 0;
        }
    }
}

void hlp_timers_lock(void)
{
    while (!HLP_SWAP_IF(&are_timers_locked, 0, 1))
        hlp_sleep(1);
}

void hlp_timers_unlock(void)
{
    HLP_STORE(&are_timers_locked, 0);
}

void hlp_timers_reset(void)
{
    memset(&sums, 0, sizeof sums);
    memset(timer_places, 0, sizeof timer_places);
    sums.frame = hlp_count_frames();
    sums.first_frame = sums.frame + 1;
    sums.count = 1;
    sums.timers[0].kind = HLP_KIND_FRAME;
}

static HlpTimer *find_timer(HlpKind kind, HlpName name)
{
    if (kind == HLP_KIND_FRAME)
        return &sums.timers[0];
    uint8_t *place = &timer_places[name][kind == HLP_KIND_SCOPE       ? 0
                                         : kind == HLP_KIND_GPU_SCOPE ? 1
                                                                      : 2];
    if (!*place && sums.count < HLP_MAX_TIMERS) {
        *place = (uint8_t)sums.count++;
        sums.timers[*place].name = name;
        sums.timers[*place].kind = kind;
    }
    return *place ? &sums.timers[*place] : NULL;
}

void hlp_timers_take(const HlpRecord *record)
{
    HlpKind kind = (HlpKind)(record->tag & 15);
    HlpTimer *timer = kind == HLP_KIND_SPAN ? NULL : find_timer(kind, record->tag >> 4);
    if (!timer)
        return;
    advance_timers();
    uint32_t back = 0;
    while (back < HLP_SHOWN_FRAMES - 2 && back < sums.frame &&
           record->end <= hlp_get_frame_end(sums.frame - back - 1))
        back++;
    uint32_t place = (sums.frame - back) % HLP_SHOWN_FRAMES;
    timer->calls[place]++;
    if (kind != HLP_KIND_REAL_COUNT) {
        timer->values[place] +=
            record->end > record->value ? (float)(record->end - record->value) : 0;
        return;
    }
    double value = 0;
    memcpy(&value, &record->value, sizeof value);
    for (uint32_t i = 0; i <= back && value > -1e30 && value < 1e30;
         i++) /* it holds from then on */
        timer->values[(sums.frame - i) % HLP_SHOWN_FRAMES] = (float)value;
}

void hlp_timers_copy(HlpTimers *copy)
{
    if (!HLP_SWAP_IF(&are_timers_locked, 0, 1))
        return;
    memcpy(copy, &sums, offsetof(HlpTimers, timers) + sums.count * sizeof(HlpTimer));
    hlp_timers_unlock();
}
