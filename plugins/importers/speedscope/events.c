/* Turns frames that open and close into samples. Writers do not always nest them, least of all at
 * one time, so a frame is open from its opening to its own closing, whatever lies between. */
#include "speedscope.h"

#include <glib/gi18n-lib.h>
#include <math.h>

/* A frame that closes before its callees makes their stacks anew. This bounds that work. */
enum {
    STACKS_FOR_EACH_EVENT = 256
};

typedef struct {
    HlFrameId frame;   /* HL_NONE once it has closed */
    uint32_t namesake; /* the depth at which its frame was open before, or 0 */
    HlStackHandle stack;
} Open;

/* Depths count from 1: the first of `open` stands for the empty stack. */
typedef struct {
    Reader *reader;
    GArray *open;
    guint *depths;            /* frame -> the innermost depth at which it is open, or 0 */
    GHashTable *early_closes; /* frame -> how often it closed, at this time, while not open */
    guint n_settled;          /* of `open`: those that have their stacks, and no gap before them */
    int64_t n_hidden;         /* open frames that are no functions */
    int64_t stacks_left;
} Replay;

void read_events(Reader *reader, HlJson *json, GArray *events)
{
    while (hl_json_next_item(json)) {
        if (!hl_json_enter_object(json))
            continue;
        Event event = {.at = NAN};
        double index = NAN;
        for (const char *key; (key = hl_json_next_key(json));) {
            if (g_str_equal(key, "at"))
                event.at = hl_json_read_number(json);
            else if (g_str_equal(key, "frame"))
                index = hl_json_read_number(json);
            else if (g_str_equal(key, "type"))
                event.opens = g_str_equal(hl_json_read_text(json), "O");
        }
        event.frame = get_frame(reader, index);
        if (isnan(event.at))
            note_fault(reader, _("One of its events has no time."));
        if (!reader->fault)
            g_array_append_val(events, event);
    }
}

static guint look_up(GHashTable *table, HlFrameId frame)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(table, GUINT_TO_POINTER(frame)));
}

static void store(GHashTable *table, HlFrameId frame, guint value)
{
    g_hash_table_insert(table, GUINT_TO_POINTER(frame), GUINT_TO_POINTER(value));
}

static void open_frame(Replay *replay, HlFrameId frame)
{
    guint n_early = look_up(replay->early_closes, frame);
    if (n_early > 0) {
        store(replay->early_closes, frame, n_early - 1);
        replay->reader->n_stray_closes--;
        return;
    }
    g_array_append_vals(replay->open, &(Open){frame, replay->depths[frame]}, 1);
    replay->depths[frame] = replay->open->len - 1;
}

static void close_frame(Replay *replay, HlFrameId frame)
{
    guint depth = replay->depths[frame];
    if (depth == 0) {
        store(replay->early_closes, frame, look_up(replay->early_closes, frame) + 1);
        replay->reader->n_stray_closes++;
        return;
    }
    Open *open = &g_array_index(replay->open, Open, depth);
    replay->depths[frame] = open->namesake;
    open->frame = HL_NONE;
    replay->n_settled = MIN(replay->n_settled, depth);
}

/* Closes the gaps that closed frames have left, and returns the stack of those that are open. */
static HlStackHandle settle(Replay *replay)
{
    Open *open = (void *)replay->open->data;
    for (guint i = replay->open->len; i-- > replay->n_settled;) {
        if (open[i].frame != HL_NONE)
            replay->depths[open[i].frame] = open[i].namesake;
    }
    guint count = replay->n_settled;
    for (guint i = count; i < replay->open->len; i++) {
        HlFrameId frame = open[i].frame;
        if (frame == HL_NONE)
            continue;
        open[count] = (Open){frame, replay->depths[frame],
                             hl_builder_add_stack(replay->reader->builder, open[count - 1].stack,
                                                  &frame, 1, HL_ROOT_FIRST)};
        replay->depths[frame] = count++;
        replay->stacks_left--;
    }
    HlStackHandle stack = open[count - 1].stack;
    g_array_set_size(replay->open, replay->n_settled = count);
    if (g_hash_table_size(replay->early_closes) > 0)
        g_hash_table_remove_all(replay->early_closes);
    return stack;
}

static void take_event(Replay *replay, const Event *event, Setting *setting)
{
    const Frame *frame = event->frame;
    if (frame->id != HL_NONE) {
        (event->opens ? open_frame : close_frame)(replay, frame->id);
        return;
    }
    replay->n_hidden += event->opens ? 1 : -1;
    if (event->opens)
        update_setting(setting, frame);
    else if (setting->state == frame->name)
        setting->state = NULL;
}

static int compare_times(const void *left, const void *right)
{
    double a = ((const Event *)left)->at;
    double b = ((const Event *)right)->at;
    return (a > b) - (a < b);
}

/* A frame that closes before it opened gets no length. */
static void sort_events(GArray *array)
{
    Event *events = (void *)array->data;
    guint n_sorted = 1;
    while (n_sorted < array->len && events[n_sorted - 1].at <= events[n_sorted].at)
        n_sorted++;
    if (n_sorted >= array->len)
        return;
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Event));
    for (guint i = 0; i < array->len; i++) {
        if (events[i].opens) {
            g_array_append_val(open, events[i]);
        } else if (open->len > 0 &&
                   g_array_index(open, Event, open->len - 1).frame == events[i].frame) {
            events[i].at = fmax(events[i].at, g_array_index(open, Event, open->len - 1).at);
            g_array_set_size(open, open->len - 1);
        }
    }
    g_array_sort(array, compare_times);
}

void replay_events(Reader *reader, GArray *events, double end, GArray *samples, Setting *setting)
{
    g_autoptr(GArray) open = g_array_new(FALSE, FALSE, sizeof(Open));
    g_autoptr(GHashTable) early_closes = g_hash_table_new(NULL, NULL);
    g_array_append_vals(open, &(Open){HL_NONE, 0, HL_NONE}, 1);
    Replay replay = {reader,         open,
                     reader->depths, early_closes,
                     .n_settled = 1, .stacks_left = (int64_t)events->len * STACKS_FOR_EACH_EVENT};
    sort_events(events);
    for (guint i = 0; i < events->len && !reader->fault; i++) {
        const Event *event = &g_array_index(events, Event, i);
        double until = i + 1 < events->len ? event[1].at : end;
        take_event(&replay, event, setting);
        if (!(until > event->at))
            continue;
        Sample sample = {settle(&replay), setting->state, event->at, until - event->at};
        if (sample.stack != HL_NONE || replay.n_hidden > 0)
            g_array_append_val(samples, sample);
        if (replay.stacks_left < 0)
            note_fault(reader, _("Too many of its frames close before those that they called."));
    }
    for (guint i = 1; i < open->len; i++) {
        if (g_array_index(open, Open, i).frame != HL_NONE)
            reader->depths[g_array_index(open, Open, i).frame] = 0;
    }
}
