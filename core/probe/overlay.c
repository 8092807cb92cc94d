/* Draws the timers in the program's own window: a bar for each frame, and under them a row for each
 * timer and counter, with its figures and its graph. */
#include "internal.h"

#define COLOR_OF_GROUND 0x101418d8U
#define COLOR_OF_GRAPH 0xffffff14U
#define COLOR_OF_TEXT 0xf0f0f0ffU
#define COLOR_OF_RULE 0xa0a8b0ffU
#define COLOR_IN_BUDGET 0x58b0e8ffU
#define COLOR_OVER_BUDGET 0xff7850ffU

enum {
    N_DRAWN_FRAMES = HLP_SHOWN_FRAMES - 8,
    UNFINISHED_FRAMES = 2, /* whose scopes may still be on their way */
    BAR_LINES = 4,
    NAME_CHARS = 22,
    FIGURE_CHARS = 8,
};

typedef struct {
    const HlpTimer *timer;
    float values[N_DRAWN_FRAMES]; /* in milliseconds, but for a counter; the last is the latest */
    float least;
    float most;
    float mean;
    float calls; /* in a frame */
} Series;

typedef struct {
    const HlpCanvas *canvas;
    float left;
    float width;
    uint32_t n_frames;
} Pen;

static void survey(Series *series, const HlpTimer *timer, uint32_t end, uint32_t count,
                   float tick_ms)
{
    float scale = timer->kind == HLP_KIND_REAL_COUNT ? 1 : tick_ms;
    memset(series, 0, sizeof *series);
    series->timer = timer;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t place = (end - 1 - i) % HLP_SHOWN_FRAMES;
        float value = timer->values[place] * scale;
        series->values[N_DRAWN_FRAMES - 1 - i] = value;
        series->least = value < series->least ? value : series->least;
        series->most = value > series->most || i == 0 ? value : series->most;
        series->mean += value / (float)count;
        series->calls += (float)timer->calls[place] / (float)count;
    }
}

/* Timers come before counters, and the longest first. */
static int compare_series(const void *left, const void *right)
{
    const Series *a = (const Series *)left;
    const Series *b = (const Series *)right;
    int order = (a->timer->kind == HLP_KIND_REAL_COUNT) - (b->timer->kind == HLP_KIND_REAL_COUNT);
    if (order == 0 && a->timer->kind != HLP_KIND_REAL_COUNT)
        order = (a->mean < b->mean) - (a->mean > b->mean);
    return order ? order : (a->timer > b->timer) - (a->timer < b->timer);
}

static uint32_t choose_color(const HlpEntry *entry)
{
    static const uint32_t palette[] = {0x58b0e8, 0xf0b040, 0x60d090, 0xe880b8,
                                       0xb098f0, 0xd8d860, 0x50d0d0, 0xf09878};
    uint32_t hash = 0;
    for (const char *at = entry->text; *at; at++)
        hash = hash * 31 + (uint8_t)*at;
    return (entry->color ? entry->color : palette[hash % (sizeof palette / sizeof *palette)]) << 8 |
           0xff;
}

static void draw_right(const Pen *pen, int column, float top, const char *text, uint32_t color)
{
    int chars = NAME_CHARS + (column + 1) * FIGURE_CHARS - (int)strlen(text);
    pen->canvas->text(pen->canvas->data, pen->left + (float)chars * pen->canvas->char_width, top,
                      text, color);
}

static void draw_figure(const Pen *pen, int column, float top, int decimals, float value)
{
    char text[32];
    bool is_long = value > 99999 || value < -9999;
    if (snprintf(text, sizeof text, is_long ? "%.*g" : "%.*f", is_long ? 2 : decimals, value) > 0)
        draw_right(pen, column, top, text, COLOR_OF_TEXT);
}

static void draw_frames(const Pen *pen, const Series *frames, float top, float height)
{
    const HlpCanvas *canvas = pen->canvas;
    float budget = canvas->budget_ms > 0 ? canvas->budget_ms : 1000.0F / 60;
    float scale = height / (frames->most > 2 * budget ? frames->most : 2 * budget);
    float step = pen->width / N_DRAWN_FRAMES;
    canvas->box(canvas->data, pen->left, top, pen->width, height, COLOR_OF_GRAPH);
    for (uint32_t i = N_DRAWN_FRAMES - pen->n_frames; i < N_DRAWN_FRAMES; i++) {
        float bar = frames->values[i] * scale;
        canvas->box(canvas->data, pen->left + (float)i * step, top + height - bar, step * 0.75F,
                    bar, frames->values[i] > budget ? COLOR_OVER_BUDGET : COLOR_IN_BUDGET);
    }
    float rule = top + height - budget * scale;
    canvas->box(canvas->data, pen->left, rule, pen->width, canvas->line_height / 16, COLOR_OF_RULE);
    char text[32];
    if (snprintf(text, sizeof text, "%.1f ms", budget) > 0)
        canvas->text(canvas->data, pen->left,
                     rule - canvas->line_height > top ? rule - canvas->line_height : top, text,
                     COLOR_OF_RULE);
}

static void draw_graph(const Pen *pen, const Series *series, float top, uint32_t color)
{
    const HlpCanvas *canvas = pen->canvas;
    float indent = (NAME_CHARS + 3 * FIGURE_CHARS + 1) * canvas->char_width;
    float step = (pen->width - indent) / N_DRAWN_FRAMES;
    float height = canvas->line_height * 0.85F;
    float range = series->most - series->least;
    if (step <= 0)
        return;
    canvas->box(canvas->data, pen->left + indent, top, pen->width - indent, height, COLOR_OF_GRAPH);
    float last = 0;
    for (uint32_t i = N_DRAWN_FRAMES - pen->n_frames; i < N_DRAWN_FRAMES; i++) {
        float x = pen->left + indent + (float)i * step;
        float rise = range > 0 ? (series->values[i] - series->least) / range * height : 0;
        if (!canvas->line)
            canvas->box(canvas->data, x, top + height - rise, step, rise, color);
        else if (i > N_DRAWN_FRAMES - pen->n_frames)
            canvas->line(canvas->data, x, top + height - last, x + step, top + height - rise,
                         color);
        last = rise;
    }
}

static void draw_row(const Pen *pen, const Series *series, float top)
{
    HlpKind kind = series->timer->kind;
    const HlpEntry *entry = hlp_get_entry(series->timer->name);
    uint32_t color = kind == HLP_KIND_FRAME ? COLOR_OF_TEXT : choose_color(entry);
    char name[NAME_CHARS + 1] = "GPU ";
    size_t start = kind == HLP_KIND_GPU_SCOPE ? strlen(name) : 0;
    hlp_copy_text(name + start, sizeof name - start,
                  kind == HLP_KIND_FRAME ? "Frame" : entry->text);
    pen->canvas->text(pen->canvas->data, pen->left, top, name, color);
    draw_figure(pen, 0, top, kind == HLP_KIND_REAL_COUNT ? 1 : 2, series->mean);
    draw_figure(pen, 1, top, kind == HLP_KIND_REAL_COUNT ? 1 : 2, series->most);
    if (kind == HLP_KIND_SCOPE || kind == HLP_KIND_GPU_SCOPE)
        draw_figure(pen, 2, top, 1, series->calls);
    draw_graph(pen, series, top, color);
}

void hlp_draw(const HlpCanvas *canvas, float x, float y, float width, float height)
{
    static HlpTimers shown;
    static Series all[HLP_MAX_TIMERS];
    hlp_want_timers();
    hlp_timers_copy(&shown);
    uint32_t end = shown.frame - UNFINISHED_FRAMES;
    uint32_t count = (int32_t)(end - shown.first_frame) > 0 ? end - shown.first_frame : 0;
    float line = canvas->line_height;
    Pen pen = {canvas, x + line / 2, width - line,
               count < N_DRAWN_FRAMES ? count : (uint32_t)N_DRAWN_FRAMES};
    float tick_ms = (float)(hlp_measure_tick() / 1e6);
    for (uint32_t i = 0; i < shown.count; i++)
        survey(&all[i], &shown.timers[i], end, pen.n_frames, tick_ms);
    if (shown.count == 0 || height < (BAR_LINES + 3) * line)
        return;
    qsort(all + 1, shown.count - 1, sizeof *all, compare_series);

    /* Counters get up to a third of the rows if the timers would take them all. */
    uint32_t n_rows = (uint32_t)(height / line) - BAR_LINES - 2;
    uint32_t n_counters = 0;
    while (all[shown.count - 1 - n_counters].timer->kind == HLP_KIND_REAL_COUNT)
        n_counters++;
    uint32_t n_timers = shown.count - n_counters;
    uint32_t most_timers = n_rows - (n_counters < n_rows / 3 ? n_counters : n_rows / 3);
    n_timers = n_timers < most_timers ? n_timers : most_timers;
    n_rows = n_timers + n_counters < n_rows ? n_timers + n_counters : n_rows;

    canvas->box(canvas->data, x, y, width, (float)(BAR_LINES + 2 + n_rows) * line, COLOR_OF_GROUND);
    draw_frames(&pen, &all[0], y + line / 2, (BAR_LINES - 0.25F) * line);
    float top = y + (BAR_LINES + 0.5F) * line;
    static const char *const titles[] = {"mean ms", "max ms", "calls"};
    for (int i = 0; i < 3; i++)
        draw_right(&pen, i, top, titles[i], COLOR_OF_RULE);
    for (uint32_t row = 0; row < n_rows; row++)
        draw_row(&pen, &all[row < n_timers ? row : shown.count - n_counters + row - n_timers],
                 top + (float)(row + 1) * line);
}
