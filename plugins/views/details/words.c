/* See details.h. */
#include "details.h"

#include <glib/gi18n-lib.h>

enum {
    RIVAL_PATHS = 8,    /* the heaviest, from which a path's label must tell it apart */
    MOST_SKIPPED = 200, /* callers that it shares with one of them */
    LABEL_CALLERS = 5,
};

const char *details_get_heading(const Figures *figures, ListId list)
{
    static const char *const headings[] = {
        [CALLERS] = N_("Callers"),       [CALLEES] = N_("Callees"),
        [THREADS] = N_("Threads"),       [PATHS] = N_("Call Paths"),
        [STACK] = N_("Heaviest Stack"),  [MODULES] = N_("Modules"),
        [CATEGORIES] = N_("Categories"), [FIELDS] = N_("Fields"),
        [RECORDING] = N_("Recording"),
    };
    if ((figures->node != HL_NONE || figures->marker) && (list == STACK || list == PATHS))
        return list == STACK ? _("Stack") : _("All Call Paths");
    return _(headings[list]);
}

/* How many of their nearest callers two paths have in common. */
static int count_shared_callers(const HlTree *tree, HlNodeId a, HlNodeId b)
{
    int count = 0;
    while (count < MOST_SKIPPED && (a = tree->parent[a]) != HL_ROOT &&
           (b = tree->parent[b]) != HL_ROOT && tree->parent[a] != HL_ROOT &&
           tree->function[a] == tree->function[b])
        count++;
    return count;
}

/* There is room for few callers, so it begins with those at which the path parts from others. */
static char *describe_path(const Figures *figures, HlNodeId node)
{
    const HlTree *tree = hl_snapshot_get_tree(figures->snapshot);
    bool is_fork[MOST_SKIPPED + 1] = {0};
    int last_fork = 0;
    for (guint i = 0; i < MIN(figures->lists[PATHS]->len, RIVAL_PATHS); i++) {
        HlNodeId rival = figures_get_entry(figures, PATHS, i).subject.id;
        int shared = rival == node ? 0 : count_shared_callers(tree, node, rival);
        is_fork[shared] |= rival != node;
        last_fork = MAX(last_fork, shared);
    }
    GString *text = g_string_new(NULL);
    for (int i = 0; i < last_fork + LABEL_CALLERS && (node = tree->parent[node]) != HL_ROOT; i++) {
        if (i < last_fork && !is_fork[i]) {
            g_string_append(text, i == 0 ? "…" : is_fork[i - 1] ? " ‹ …" : "");
            continue;
        }
        const char *name = figures_get_name(figures, (HlSubject){HL_SUBJECT_NODE, node});
        g_string_append_printf(text, "%s%s", i ? " ‹ " : "",
                               name + hl_name_measure_qualifier(name));
    }
    return g_string_free(text->len ? text : g_string_append(text, _("As a root")), FALSE);
}

char *details_dup_entry_name(const Figures *figures, ListId list, HlSubject subject)
{
    if (subject.kind == HL_SUBJECT_NONE)
        return g_strdup(list == PATHS     ? _("All other paths")
                        : list == CALLEES ? _("Self")
                                          : _("No module"));
    return list == PATHS ? describe_path(figures, subject.id)
                         : g_strdup(figures_get_name(figures, subject));
}

int64_t details_get_whole(const Figures *figures, ListId list)
{
    return list == STACK   ? hl_snapshot_get_total(figures->snapshot)
           : list == PATHS ? hl_snapshot_get_function_total(figures->snapshot, figures->function)
                           : figures->total;
}

char *details_dup_more(guint hidden)
{
    return hidden ? g_strdup_printf(
                        g_dngettext(GETTEXT_PACKAGE, "Show %s More", "Show %s More", hidden),
                        hl_format_count(hidden).text)
                  : g_strdup(_("Show Fewer"));
}

char *details_dup_verdict(const Figures *figures)
{
    const HlDifference *total = &figures->total_difference;
    return g_strdup_printf(
        total->is_significant ? _("The change is beyond its noise of ±%s.")
        : ABS(total->after - total->before) > total->noise
            ? _("Beyond its noise of ±%s, but under 1%% of all.")
            : _("The change is within its noise of ±%s."),
        hl_format_weight(hl_snapshot_get_unit(figures->snapshot), total->noise).text);
}

HlField details_get_fact(const Figures *figures, const Line *line, HlLabel *room)
{
    static const char *const names[] = {N_("Start"), N_("End"), N_("Duration"), N_("Thread")};
    const HlProfile *profile = hl_snapshot_get_profile(figures->snapshot);
    const HlMarker *marker = figures->marker;
    size_t index = line->index;
    if (line->kind == LINE_RECORDING)
        return (HlField){figures->recording[2 * index], figures->recording[2 * index + 1]};
    if (index >= FACT_FIRST_FIELD)
        return marker->fields[index - FACT_FIRST_FIELD];
    HlTimeRange time = marker->time;
    *room = index == FACT_DURATION
                ? hl_format_weight(HL_UNIT_NANOSECONDS, time.end_ns - time.start_ns)
                : hl_format_time(index == FACT_START ? time.start_ns : time.end_ns, 1000);
    return (HlField){_(names[index]),
                     index == FACT_THREAD
                         ? hl_thread_get_label(hl_profile_get_thread(profile, marker->thread))
                         : room->text};
}

static char *speak_entry(const Figures *figures, const Line *line)
{
    Entry entry = figures_get_entry(figures, line->list, line->index);
    g_autofree char *name = details_dup_entry_name(figures, line->list, entry.subject);
    if (figures->marker)
        return g_strconcat(details_get_heading(figures, line->list), ": ", name, NULL);
    return g_strdup_printf(
        "%s: %s\n%s, %s", details_get_heading(figures, line->list), name,
        hl_format_weight(hl_snapshot_get_unit(figures->snapshot), entry.weight).text,
        entry.is_compared
            ? hl_format_growth(entry.difference.before, entry.difference.after).text
            : hl_format_share(entry.weight, details_get_whole(figures, line->list)).text);
}

char *details_dup_speech(const Figures *figures, const Line *line)
{
    HlLabel room;
    HlField fact;
    switch (line->kind) {
    case LINE_NOTICE:
        return g_strconcat(_("One call path only"), "\n", _("Show All Paths"), NULL);
    case LINE_VERDICT:
        return details_dup_verdict(figures);
    case LINE_ENTRY:
        return speak_entry(figures, line);
    case LINE_MORE:
        return details_dup_more(line->index);
    case LINE_FACT:
    case LINE_RECORDING:
        fact = details_get_fact(figures, line, &room);
        return g_strconcat(fact.key, ": ", fact.value, NULL);
    case LINE_BUTTON:
        return g_strdup(_(details_actions[line->index]->label));
    default:
        return NULL;
    }
}
