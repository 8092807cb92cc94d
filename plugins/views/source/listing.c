/* See listing.h. */
#include "listing.h"

#include "heat.h"

#include <glib/gi18n-lib.h>
#include <hotloupe/runtimes.h>

enum {
    CONTEXT_LINES = 3, /* around the function's lines in a file other than its own */
    MAX_FILES = 64,    /* that are looked for; the rest keep their weights */
};

/* A run of the weighed lines that are in one file. */
typedef struct {
    uint32_t first;
    uint32_t end;
} Weighed;

typedef struct {
    Listing *listing;
    ListingUse use;
    const Listing *before;
    GCancellable *cancellable;
    GPtrArray *codes; /* for each side metric */
    GArray *weighed;  /* HlCodeLine: those with weight in any of them, in the code's order */
} Making;

/* --- Files --- */

static const HlSymbols *get_symbols(const HlCode *code)
{
    return hl_snapshot_get_symbols(hl_code_get_snapshot(code));
}

static HlSourceFile *find_file(const Making *making, const char *recorded)
{
    const HlCode *code = making->listing->code;
    const Listing *before = making->before;
    HlFunctionId function = hl_code_get_function(code);
    bool is_current = before && get_symbols(before->code) == get_symbols(code) &&
                      hl_code_get_function(before->code) == function;
    for (guint i = 0; is_current && i < before->parts->len; i++) {
        const Part *part = listing_get_part(before, i);
        if (part->file && g_str_equal(part->recorded, recorded))
            return hl_source_file_ref(part->file);
    }
    HlModuleId module = hl_snapshot_get_function(hl_code_get_snapshot(code), function)->module;
    return hl_source_file_find(get_symbols(code), module, recorded, making->cancellable);
}

/* The innermost function that holds all of `known`, or else the outermost that holds `anchor`. */
static void find_extent(Part *part, Span known, uint32_t anchor)
{
    part->function = known;
    for (guint i = 0; part->text && i < part->text->functions->len; i++) {
        Span span = g_array_index(part->text->functions, Span, i);
        if (part->is_exact ? span_holds(span, known.first) && span_holds(span, known.last)
                           : span_holds(span, anchor)) {
            part->function = span;
            part->is_exact = true;
        }
    }
}

/* --- Lines --- */

static const HlCodeLine *get_weighed(const Making *making, uint32_t index)
{
    return &g_array_index(making->weighed, HlCodeLine, index);
}

static int compare_weighed(const void *left, const void *right)
{
    const HlCodeLine *a = left;
    const HlCodeLine *b = right;
    int order = g_strcmp0(a->file, b->file);
    return order ? order : (a->line > b->line) - (a->line < b->line);
}

/* The costs are the chosen metric's. The sort is stable, so its lines stay. */
static GArray *list_weighed(const GPtrArray *codes)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(HlCodeLine));
    for (guint side = 0; side < codes->len; side++) {
        for (uint32_t i = 0; i < hl_code_count_lines(codes->pdata[side]); i++) {
            HlCodeLine line = *hl_code_get_line(codes->pdata[side], i);
            line.cost = side == 0 ? line.cost : (HlCost){0};
            g_array_append_val(all, line);
        }
    }
    g_array_sort(all, compare_weighed);
    HlCodeLine *lines = (void *)all->data;
    guint count = 0;
    for (guint i = 0; i < all->len; i++) {
        if (count == 0 || compare_weighed(&lines[count - 1], &lines[i]) != 0)
            lines[count++] = lines[i];
    }
    return g_array_set_size(all, count);
}

static void add_line(Listing *listing, uint32_t number, const HlCodeLine *weighed)
{
    uint32_t index = listing->parts->len - 1;
    Line line = {
        .part = index,
        .number = number,
        .cost = weighed ? weighed->cost : (HlCost){0},
        .function = HL_NONE,
        .bracket = HL_NONE,
        .inner = HL_NONE,
        .is_inside = weighed || span_holds(listing_get_part(listing, index)->function, number),
        .heaviest = HL_NONE,
    };
    if (line.cost.total >
        (listing->hottest == HL_NONE ? 0 : listing_get_line(listing, listing->hottest)->cost.total))
        listing->hottest = listing->lines->len;
    g_array_append_val(listing->lines, line);
}

/* Those of `shown` that the file has, and wherever they lie, all that have weight. */
static void add_lines(const Making *making, Span shown, Weighed weighed)
{
    Listing *listing = making->listing;
    const Text *text = listing_get_part(listing, listing->parts->len - 1)->text;
    uint32_t next = MAX(shown.first, 1);
    uint32_t last = text ? MIN(shown.last, text_count_lines(text)) : 0;
    for (uint32_t i = weighed.first; i < weighed.end; i++) {
        const HlCodeLine *line = get_weighed(making, i);
        for (; next <= last && next <= line->line; next++) {
            if (next < line->line)
                add_line(listing, next, NULL);
        }
        add_line(listing, line->line, line);
    }
    for (; next <= last; next++)
        add_line(listing, next, NULL);
}

/* The first line that is not before this one. */
static uint32_t bisect(const Listing *listing, uint32_t part, uint32_t number)
{
    uint32_t low = 0;
    for (uint32_t high = listing->lines->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const Line *line = listing_get_line(listing, middle);
        if (line->part < part || (line->part == part && line->number < number))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t listing_find_line(const Listing *listing, uint32_t part, uint32_t number)
{
    uint32_t index = bisect(listing, part, number);
    const Line *line = index < listing->lines->len ? listing_get_line(listing, index) : NULL;
    return line && line->part == part && line->number == number ? index : HL_NONE;
}

/* For the last part's constructs that start in `span`. */
static void add_brackets(Listing *listing, Span span)
{
    uint32_t index = listing->parts->len - 1;
    const Text *text = listing_get_part(listing, index)->text;
    for (guint i = 0; text && i < text->constructs->len; i++) {
        Construct construct = g_array_index(text->constructs, Construct, i);
        if (!span_holds(span, construct.span.first) ||
            construct.span.first > text_count_lines(text))
            continue;
        Bracket bracket = {construct, 0, bisect(listing, index, construct.span.first),
                           bisect(listing, index, construct.span.last + 1) - 1};
        listing_get_line(listing, bracket.first)->bracket = listing->brackets->len;
        g_array_append_val(listing->brackets, bracket);
    }
}

static void nest_brackets(Listing *listing)
{
    uint32_t inner = HL_NONE;
    for (guint i = 0; i < listing->lines->len; i++) {
        Line *line = listing_get_line(listing, i);
        while (inner != HL_NONE && listing_get_bracket(listing, inner)->last < i)
            inner = listing_get_bracket(listing, inner)->outer;
        if (line->bracket != HL_NONE) {
            listing_get_bracket(listing, line->bracket)->outer = inner;
            inner = line->bracket;
        }
        line->inner = inner;
    }
}

/* `anchor` is the line of the function's definition, or 0. */
static void add_part(const Making *making, const char *recorded, uint32_t anchor, Weighed weighed)
{
    Listing *listing = making->listing;
    Part part = {.recorded = recorded};
    part.file = listing->parts->len < MAX_FILES ? find_file(making, recorded) : NULL;
    if (part.file && part.file->text)
        part.text =
            text_get(part.file, recorded, making->use == LISTING_FOR_VIEW, making->cancellable);

    Span known = {anchor, anchor};
    for (uint32_t i = weighed.first; i < weighed.end; i++) {
        uint32_t number = get_weighed(making, i)->line;
        known = (Span){known.first ? MIN(known.first, number) : number, MAX(known.last, number)};
    }
    find_extent(&part, known, anchor ? anchor : known.first);

    Span shown = part.function;
    bool is_whole = making->use != LISTING_FOR_FUNCTION && listing->parts->len == 0;
    if (is_whole)
        shown = (Span){1, UINT32_MAX};
    else if (making->use == LISTING_FOR_VIEW)
        shown = (Span){MAX(shown.first, CONTEXT_LINES) - CONTEXT_LINES,
                       MIN(shown.last, UINT32_MAX - CONTEXT_LINES) + CONTEXT_LINES};
    g_array_append_val(listing->parts, part);
    add_lines(making, shown, weighed);
    add_brackets(listing, is_whole ? shown : part.function);
}

static Weighed find_run(const Making *making, uint32_t first)
{
    uint32_t end = first;
    while (end < making->weighed->len &&
           g_strcmp0(get_weighed(making, end)->file, get_weighed(making, first)->file) == 0)
        end++;
    return (Weighed){first, end};
}

static void add_parts(const Making *making)
{
    const HlCode *code = making->listing->code;
    uint32_t anchor = 0;
    const char *own = hl_code_get_file(code, &anchor);
    if (!own)
        return;
    Weighed run = find_run(making, 0);
    while (run.first < run.end && g_strcmp0(get_weighed(making, run.first)->file, own) != 0)
        run = find_run(making, run.end);
    add_part(making, own, anchor, run);
    for (run = find_run(making, 0); run.first < run.end; run = find_run(making, run.end)) {
        const char *file = get_weighed(making, run.first)->file;
        if (file && !g_str_equal(file, own))
            add_part(making, file, 0, run);
    }
}

/* --- Weights --- */

static bool has_weight(const Listing *listing, uint32_t first, uint32_t last)
{
    while (first < last && listing_get_line(listing, first)->cost.total == 0)
        first++;
    return listing_get_line(listing, first)->cost.total > 0;
}

/* Only the code knows to which samples the user has narrowed it, so then its weights stay. */
static void weigh_narrowed(const Making *making)
{
    const Listing *listing = making->listing;
    for (guint i = 0; i < listing->brackets->len; i++) {
        Bracket *bracket = listing_get_bracket(listing, i);
        const Part *part =
            listing_get_part(listing, listing_get_line(listing, bracket->first)->part);
        Span span = bracket->construct.span;
        if (has_weight(listing, bracket->first, bracket->last) &&
            !g_cancellable_is_cancelled(making->cancellable))
            bracket->total =
                hl_code_weigh_lines(listing->code, part->recorded, span.first, span.last).total;
    }
}

/* With `is_narrowed`, the code's own weights serve, as they do for the chosen metric. */
static void weigh_side(const Making *making, uint32_t side, bool is_narrowed)
{
    const Listing *listing = making->listing;
    const HlCode *code = making->codes->pdata[side];
    SideMetric *metric = &listing->sides->metrics[side];
    uint32_t n_lines = listing->lines->len;
    metric->whole = hl_snapshot_get_total(metric->snapshot);
    for (uint32_t i = 0; i < hl_code_count_instructions(code); i++)
        metric->costs[n_lines + i] = hl_code_get_instruction_cost(code, i);
    if (side > 0 && !is_narrowed &&
        heat_weigh_other(listing, code, making->use != LISTING_FOR_FUNCTION, metric->costs,
                         making->cancellable))
        return;
    for (uint32_t i = 0; i < n_lines && !g_cancellable_is_cancelled(making->cancellable); i++) {
        const Line *line = listing_get_line(listing, i);
        if (side == 0)
            metric->costs[i] = line->cost;
        else if (line->is_inside)
            metric->costs[i] = hl_code_weigh_lines(
                code, listing_get_part(listing, line->part)->recorded, line->number, line->number);
    }
}

static void weigh(const Making *making)
{
    Listing *listing = making->listing;
    nest_brackets(listing);
    bool is_narrowed = !heat_weigh(listing, making->use != LISTING_FOR_FUNCTION, making->before,
                                   making->cancellable);
    if (is_narrowed)
        weigh_narrowed(making);
    side_metrics_set_items(listing->sides,
                           listing->lines->len + hl_code_count_instructions(listing->code));
    for (uint32_t side = 0; side < listing->sides->count; side++)
        weigh_side(making, side, is_narrowed);
    if (listing->lines->len > 0 && has_weight(listing, 0, listing->lines->len - 1))
        listing->whole = hl_snapshot_get_total(hl_code_get_snapshot(listing->code));
    for (guint i = 0; i < listing->brackets->len; i++) {
        Bracket *bracket = listing_get_bracket(listing, i);
        const Bracket *outer =
            bracket->outer == HL_NONE ? NULL : listing_get_bracket(listing, bracket->outer);
        bracket->depth = outer ? outer->depth + (outer->total > 0) : 0;
        listing->depth = MAX(listing->depth, bracket->total > 0 ? bracket->depth + 1 : 0);
    }
}

/* --- What lies behind a line --- */

/* Any hot line has a few samples in the kernel, which it did not call. */
static bool is_interruption(const Listing *listing, const Line *line, const HlCallee *callee)
{
    const HlSnapshot *snapshot = hl_code_get_snapshot(listing->code);
    return !callee->is_inlined && callee->total <= line->cost.total / 10 &&
           hl_snapshot_get_function(snapshot, callee->function)->category == HL_CATEGORY_KERNEL;
}

static void add_callees(const Making *making)
{
    const Listing *listing = making->listing;
    for (guint i = 0; i < listing->lines->len; i++) {
        Line *line = listing_get_line(listing, i);
        if (line->cost.total == line->cost.self || g_cancellable_is_cancelled(making->cancellable))
            continue;
        g_autoptr(GArray) callees = hl_code_list_line_callees(
            listing->code, listing_get_part(listing, line->part)->recorded, line->number);
        line->n_callees = callees->len;
        if (callees->len > 0 &&
            !is_interruption(listing, line, &g_array_index(callees, HlCallee, 0))) {
            line->heaviest = g_array_index(callees, HlCallee, 0).function;
            line->has_inlined = g_array_index(callees, HlCallee, 0).is_inlined;
        }
    }
}

static Line *find_line_of(const Listing *listing, uint32_t instruction)
{
    uint32_t own = hl_code_find_own_link(listing->code, instruction);
    if (own == HL_NONE)
        return NULL;
    const HlCodeLink *link = &hl_code_get_instruction(listing->code, instruction)->links[own];
    for (uint32_t part = 0; link->file && part < MIN(listing->parts->len, MAX_FILES); part++) {
        if (!g_str_equal(listing_get_part(listing, part)->recorded, link->file))
            continue;
        uint32_t index = listing_find_line(listing, part, link->line);
        return index == HL_NONE ? NULL : listing_get_line(listing, index);
    }
    return NULL;
}

/* A counting sort, so each line's stay in order of address. */
static void add_instructions(Listing *listing)
{
    uint32_t count = hl_code_count_instructions(listing->code);
    g_autofree Line **owners = g_new(Line *, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        owners[i] = find_line_of(listing, i);
        if (owners[i])
            owners[i]->n_instructions++;
    }
    uint32_t end = 0;
    for (guint i = 0; i < listing->lines->len; i++) {
        Line *line = listing_get_line(listing, i);
        end += line->n_instructions;
        line->first_instruction = end;
        line->is_inside |= line->n_instructions > 0;
    }
    g_array_set_size(listing->instructions, end);
    for (uint32_t i = count; i-- > 0;) {
        if (owners[i])
            g_array_index(listing->instructions, uint32_t, --owners[i]->first_instruction) = i;
    }
}

/* --- Life --- */

static void part_clear(void *data)
{
    Part *part = data;
    g_clear_pointer(&part->file, hl_source_file_unref);
    g_clear_pointer(&part->text, text_unref);
}

Listing *listing_new(HlSnapshot *snapshot, const HlOptions *options, ListingUse use,
                     const Listing *before, GCancellable *cancellable)
{
    g_autoptr(HlCode) code = hl_code_new(snapshot, options, 0, cancellable);
    SideMetrics *sides = code ? side_metrics_new(snapshot, options, cancellable) : NULL;
    if (!sides)
        return NULL;
    Listing *listing = g_atomic_rc_box_new0(Listing);
    listing->code = hl_code_ref(code);
    listing->sides = sides;
    listing->hottest = HL_NONE;
    listing->parts = g_array_new(FALSE, FALSE, sizeof(Part));
    g_array_set_clear_func(listing->parts, part_clear);
    listing->lines = g_array_new(FALSE, FALSE, sizeof(Line));
    listing->brackets = g_array_new(FALSE, FALSE, sizeof(Bracket));
    listing->instructions = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autoptr(GPtrArray) codes = side_metrics_list_codes(sides, code);
    g_autoptr(GArray) weighed = list_weighed(codes);
    Making making = {listing, use, before, cancellable, codes, weighed};
    if (hl_code_get_function(code) != HL_NONE)
        add_parts(&making);
    if (use == LISTING_FOR_VIEW) {
        add_callees(&making);
        add_instructions(listing);
    }
    if (listing->parts->len > 0)
        weigh(&making);
    return listing;
}

Listing *listing_ref(Listing *listing)
{
    return g_atomic_rc_box_acquire(listing);
}

static void listing_clear(void *data)
{
    Listing *listing = data;
    g_array_unref(listing->parts);
    g_array_unref(listing->lines);
    g_array_unref(listing->brackets);
    g_array_unref(listing->instructions);
    g_clear_pointer(&listing->heats, g_ptr_array_unref);
    side_metrics_free(listing->sides);
    hl_code_unref(listing->code);
}

void listing_unref(Listing *listing)
{
    g_atomic_rc_box_release_full(listing, listing_clear);
}

/* --- Words --- */

bool listing_has_place(const Listing *listing)
{
    return listing->parts->len > 0 && listing_get_part(listing, 0)->function.first > 0;
}

static bool has_java(const HlProfile *profile)
{
    for (HlModuleId id = 0; id < hl_profile_count_modules(profile); id++) {
        if (hl_runtime_find(hl_profile_get_module(profile, id)->path) == HL_RUNTIME_JAVA)
            return true;
    }
    return false;
}

static const char *advise_on_lines(const HlCode *code)
{
    const HlSnapshot *snapshot = hl_code_get_snapshot(code);
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    HlModuleId id = hl_snapshot_get_function(snapshot, hl_code_get_function(code))->module;
    const HlModule *module = id == HL_NONE ? NULL : hl_profile_get_module(profile, id);
    bool is_jit = module && module->kind == HL_MODULE_JIT;
    if (is_jit && g_str_has_suffix(module->path, ".py"))
        return _("Python tells perf no lines. For those, record with py-spy: hotloupe-cli record "
                 "--recorder py-spy.");
    if (is_jit && has_java(profile))
        return _("Java tells perf no lines. For those, let Hotloupe start the program, or record "
                 "with Java Flight Recorder: hotloupe-cli record --recorder jfr.");
    return _("Neither the trace nor the symbols say where this function’s source is. Native code "
             "needs debug information, as from -g or /Zi.");
}

void listing_explain(const Listing *listing, const char **title, const char **advice)
{
    bool has_function = hl_code_get_function(listing->code) != HL_NONE;
    *title = has_function ? _("No line information") : _("No function is selected");
    *advice = has_function ? advise_on_lines(listing->code)
                           : _("Select one in any view to see its code.");
}

char *part_dup_warning(const Part *part)
{
    if (!part->text)
        return g_strdup(_("The file was not found"));
    HlSourceFit fit = part->file->fit;
    const char *doubt = fit == HL_SOURCE_DIFFERS ? _("Differs from the build: lines may be off")
                        : fit == HL_SOURCE_NEWER ? _("Newer than the binary: lines may be off")
                                                 : NULL;
    const char *problem = part->text->problem;
    return doubt && problem ? g_strconcat(doubt, " · ", problem, NULL)
                            : g_strdup(doubt ? doubt : problem);
}
