/* Makes findings of the user's hottest lines, and of the costs that libraries have on their behalf.
 * A cost gets a finding of its own only if those of the lines leave enough of it untold. */
#include "findings.h"

#include <glib/gi18n-lib.h>

enum {
    N_COSTS = HL_COST_JIT + 1,
    MOST_HOT_LINES = 3,
};

/* The shares from which something is worth a sentence. */
#define NOTABLE 0.1
#define NOTABLE_AGAIN 0.2
#define OUTSIDE 0.25

typedef enum {
    ALONE,   /* as a share of the whole */
    FIRST,   /* as a part of what the sentence before is about */
    FURTHER, /* as another such part */
} Form;

typedef struct {
    const HlSnapshot *snapshot;
    HlSummary *summary;
    const GPtrArray *lines;
    int64_t whole;
    bool has_costs;        /* in a metric of bytes, it is no news that they were allocated */
    int64_t told[N_COSTS]; /* in the findings so far */
} Telling;

static void append_cost(GString *message, HlCostKind cost, Form form, HlLabel share)
{
    g_string_append(message, form == ALONE ? "" : " ");
#define APPEND(alone, first, further)                                                              \
    g_string_append_printf(message,                                                                \
                           form == ALONE   ? (alone)                                               \
                           : form == FIRST ? (first)                                               \
                                           : (further),                                            \
                           share.text)
    switch (cost) {
    case HL_COST_ALLOCATION:
        /* Translators: each %s is a share, such as 36.0%. "Another" follows "Of that". */
        APPEND(_("%s allocates or frees memory."), _("Of that, %s allocates."),
               _("Another %s allocates."));
        break;
    case HL_COST_COPYING:
        APPEND(_("%s copies or fills memory."), _("Of that, %s copies."), _("Another %s copies."));
        break;
    case HL_COST_LOCKING:
        APPEND(_("%s is in locks."), _("Of that, %s is in locks."), _("Another %s is in locks."));
        break;
    case HL_COST_EXCEPTIONS:
        APPEND(_("%s handles exceptions."), _("Of that, %s handles exceptions."),
               _("Another %s handles exceptions."));
        break;
    case HL_COST_PAGE_FAULTS:
        APPEND(_("%s handles page faults."), _("Of that, %s handles page faults."),
               _("Another %s handles page faults."));
        break;
    case HL_COST_GC:
        APPEND(_("%s collects garbage."), _("Of that, %s collects garbage."),
               _("Another %s collects garbage."));
        break;
    case HL_COST_JIT:
        APPEND(_("%s is in the JIT compiler."), _("Of that, %s is in the JIT compiler."),
               _("Another %s is in the JIT compiler."));
        break;
    }
#undef APPEND
}

static const char *get_label(const Telling *self, HlFunctionId function)
{
    return hl_snapshot_get_function(self->snapshot, function)->label;
}

static char *dup_place(const Telling *self, const HlOwnLine *line)
{
    return hl_symbols_dup_place(hl_snapshot_get_symbols(self->snapshot),
                                (HlLocation){line->function, line->line, line->file});
}

static void add_at(const Telling *self, const char *kind, const char *message, int64_t total,
                   const HlOwnLine *line)
{
    hl_summary_add(self->summary,
                   &(HlSummaryItem){sizeof(HlSummaryItem), kind, message, total,
                                    line ? line->function : HL_NONE, line ? line->file : NULL,
                                    line ? line->line : 0, HL_NONE});
}

/* The largest first. */
static void append_costs(Telling *self, GString *message, const HlOwnLine *line)
{
    int64_t left[N_COSTS];
    memcpy(left, line->costs, sizeof left);
    for (Form form = FIRST; self->has_costs; form = FURTHER) {
        int most = 0;
        for (int cost = 0; cost < N_COSTS; cost++)
            most = left[cost] > left[most] ? cost : most;
        if (!reaches(left[most], line->self, NOTABLE))
            break;
        append_cost(message, most, form, hl_format_share(left[most], line->self));
        self->told[most] += left[most];
        left[most] = 0;
    }
}

static bool is_mostly_in_callee(const HlOwnLine *line)
{
    return line->callee_weight > line->self - line->callee_weight;
}

static void add_hot_line(Telling *self, const HlOwnLine *line)
{
    HlLabel share = hl_format_share(line->self, self->whole);
    g_autofree char *place = dup_place(self, line);
    g_autoptr(GString) message = g_string_new(NULL);
    if (line->callee_weight == line->self)
        /* Translators: a share, a library's function, then a line or a function. */
        g_string_printf(message,
                        line->file ? _("%s is under %s, called at %s.")
                                   : _("%s is under %s, called by %s."),
                        share.text, get_label(self, line->callee), place);
    else if (is_mostly_in_callee(line))
        /* Translators: a share, a line or a function, then a library's function. */
        g_string_printf(message,
                        line->file ? _("%s is at %s, mostly under %s.")
                                   : _("%s is in %s, mostly under %s."),
                        share.text, place, get_label(self, line->callee));
    else
        /* Translators: a share, then a line or a function. */
        g_string_printf(message, line->file ? _("%s is at %s.") : _("%s is in %s."), share.text,
                        place);
    append_costs(self, message, line);
    add_at(self, "hot-line", message->str, line->self, line);
}

static void add_outside(Telling *self, const HlOwnLine *line)
{
    HlLabel share = hl_format_share(line->self, self->whole);
    g_autoptr(GString) message = g_string_new(NULL);
    if (is_mostly_in_callee(line))
        /* Translators: a share, then a function. */
        g_string_printf(message, _("%s has none of your code on its stack, and is mostly in %s."),
                        share.text, get_label(self, line->callee));
    else
        g_string_printf(message, _("%s has none of your code on its stack."), share.text);
    append_costs(self, message, line);
    add_at(self, "outside", message->str, line->self, &(HlOwnLine){.function = line->callee});
}

/* The hottest is named however cool it is. Plain code in a function that has been named needs more
 * than others, since the lines of one loop would else tell the same thing again. */
static double choose_threshold(const HlOwnLine *line, const HlFunctionId *named, guint count)
{
    for (guint i = 0; i < count; i++) {
        if (named[i] == line->function && !is_mostly_in_callee(line))
            return NOTABLE_AGAIN;
    }
    return count > 0 ? NOTABLE : 0;
}

static void add_hot_lines(Telling *self)
{
    HlFunctionId named[MOST_HOT_LINES] = {0};
    for (guint i = 0, count = 0; i < self->lines->len; i++) {
        const HlOwnLine *line = self->lines->pdata[i];
        if (line->function == HL_NONE) {
            if (reaches(line->self, self->whole, OUTSIDE))
                add_outside(self, line);
        } else if (count < MOST_HOT_LINES &&
                   reaches(line->self, self->whole, choose_threshold(line, named, count))) {
            add_hot_line(self, line);
            named[count++] = line->function;
        }
    }
}

static void add_cost(const Telling *self, HlCostKind cost)
{
    static const char *const kinds[N_COSTS] = {"allocation",  "copying", "locking", "exceptions",
                                               "page-faults", "gc",      "jit"};
    const HlOwnLine *most = NULL;
    int64_t total = 0;
    for (guint i = 0; i < self->lines->len; i++) {
        const HlOwnLine *line = self->lines->pdata[i];
        total += line->costs[cost];
        if (line->function != HL_NONE && line->costs[cost] > (most ? most->costs[cost] : 0))
            most = line;
    }
    if (!reaches(total - self->told[cost], self->whole, NOTABLE))
        return;
    g_autoptr(GString) message = g_string_new(NULL);
    append_cost(message, cost, ALONE, hl_format_share(total, self->whole));
    if (most) {
        g_autofree char *place = dup_place(self, most);
        g_string_append_c(message, ' ');
        /* Translators: a share, then a line or a function. */
        g_string_append_printf(message, _("Of that, %s comes from %s."),
                               hl_format_share(most->costs[cost], total).text, place);
    }
    add_at(self, kinds[cost], message->str, total, most);
}

void findings_add_lines(const HlSnapshot *snapshot, HlSummary *summary)
{
    g_autoptr(GPtrArray) lines = hl_snapshot_list_own_lines(snapshot);
    if (!lines)
        return;
    Telling telling = {snapshot, summary, lines, hl_snapshot_get_total(snapshot),
                       hl_snapshot_get_metric(snapshot)->unit != HL_UNIT_BYTES};
    add_hot_lines(&telling);
    for (HlCostKind cost = 0; telling.has_costs && cost <= HL_COST_JIT; cost++)
        add_cost(&telling, cost);
}
