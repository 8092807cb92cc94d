/* Sums each scope by frame, for the overlay. A scope counts in the frame in which it ends, and one
 * inside itself adds neither time nor a call. */
#include "internal.h"

enum {
    N_REMEMBERED = 1024
};

/* A call that has been counted, but may yet turn out to lie inside another. */
typedef struct {
    uint64_t start;
    uint64_t end;
    uint64_t track; /* its thread or GPU; 0 once it is taken back */
    uint32_t frame;
} Call;

typedef struct {
    Call calls[N_REMEMBERED]; /* a ring */
    uint32_t next;
    uint32_t count;
} Calls;

static Calls latest_calls[HLP_MAX_TIMERS];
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
        latest_calls[*place].count = 0;
    }
    return *place ? &sums.timers[*place] : NULL;
}

static void take_back(HlpTimer *timer, Call *call)
{
    uint32_t place = call->frame % HLP_SHOWN_FRAMES;
    call->track = 0;
    if (sums.frame - call->frame >= HLP_SHOWN_FRAMES)
        return;
    float rest = timer->values[place] - (float)(call->end - call->start);
    timer->values[place] = --timer->calls[place] > 0 && rest > 0 ? rest : 0;
}

/* A thread's scopes come from the inside out, and a GPU's mostly from the outside in. */
static void add_call(HlpTimer *timer, Call call)
{
    Calls *latest = &latest_calls[timer - sums.timers];
    for (uint32_t back = 1; back <= latest->count; back++) {
        Call *earlier = &latest->calls[(latest->next - back) % N_REMEMBERED];
        if (earlier->track != call.track)
            continue;
        if (earlier->start <= call.start && earlier->end >= call.end && earlier->end > call.start)
            return;
        if (earlier->start < call.start || earlier->end > call.end)
            break;
        take_back(timer, earlier);
    }
    for (; latest->count > 0 && !latest->calls[(latest->next - 1) % N_REMEMBERED].track;
         latest->next--)
        latest->count--;
    latest->calls[latest->next++ % N_REMEMBERED] = call;
    latest->count += latest->count < N_REMEMBERED;
    timer->values[call.frame % HLP_SHOWN_FRAMES] += (float)(call.end - call.start);
    timer->calls[call.frame % HLP_SHOWN_FRAMES]++;
}

void hlp_timers_take(const HlpRecord *record, uint64_t tid)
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
    if (kind != HLP_KIND_REAL_COUNT) {
        uint64_t start = record->value < record->end ? record->value : record->end;
        add_call(timer,
                 (Call){start, record->end, 1 + (kind == HLP_KIND_GPU_SCOPE ? record->extra : tid),
                        sums.frame - back});
        return;
    }
    double value = 0;
    memcpy(&value, &record->value, sizeof value);
    /* It holds from then on. */
    for (uint32_t i = 0; i <= back && value > -1e30 && value < 1e30; i++)
        timer->values[(sums.frame - i) % HLP_SHOWN_FRAMES] = (float)value;
}

void hlp_timers_copy(HlpTimers *copy)
{
    if (!HLP_SWAP_IF(&are_timers_locked, 0, 1))
        return;
    memcpy(copy, &sums, offsetof(HlpTimers, timers) + sums.count * sizeof(HlpTimer));
    hlp_timers_unlock();
}
