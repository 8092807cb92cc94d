/* Makes findings of the notes on the data that affect enough of it. */
#include "findings.h"

#include <glib/gi18n-lib.h>

#define DOUBTFUL 0.05

static bool stands_for(const HlFunction *function, const HlNote *note)
{
    if (function->flags & HL_FUNCTION_CUT)
        return g_str_equal(note->kind, "cut-stacks");
    if (function->flags & HL_FUNCTION_NO_STACK)
        return g_str_equal(note->kind, "no-stacks");
    if (!(function->flags & HL_FUNCTION_UNNAMED))
        return false;
    return function->module_name ? g_str_has_suffix(note->kind, "-symbols") &&
                                       strstr(note->title, function->module_name)
                                 : g_str_equal(note->kind, "unknown-code");
}

/* The heaviest of the made-up functions that hold what the note is about, or HL_NONE. */
static HlFunctionId find_stand_in(const HlSnapshot *snapshot, const HlNote *note)
{
    uint32_t count = hl_symbols_count_functions(hl_snapshot_get_symbols(snapshot));
    HlFunctionId heaviest = HL_NONE;
    int64_t most = 0;
    for (HlFunctionId id = 0; id < count; id++) {
        int64_t total = hl_snapshot_get_function_total(snapshot, id);
        if (total > most && stands_for(hl_snapshot_get_function(snapshot, id), note)) {
            heaviest = id;
            most = total;
        }
    }
    return heaviest;
}

/* Of several notes of a kind, such as those on modules without symbols, the first is enough. */
void findings_add_doubts(const HlSnapshot *snapshot, HlSummary *summary)
{
    static const char *const of_all[] = {"cut-short", "few-samples", "command-failed", NULL};
    int64_t whole = hl_snapshot_get_total(snapshot);
    g_autoptr(GPtrArray) notes = hl_snapshot_list_notes(snapshot);
    g_autoptr(GHashTable) told = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < notes->len; i++) {
        const HlNote *note = notes->pdata[i];
        double share = g_strv_contains(of_all, note->kind) ? 1 : note->share;
        if (share < DOUBTFUL || !g_hash_table_add(told, (void *)note->kind))
            continue;
        /* Translators: a few words that name a problem, then sentences on its cause. */
        g_autofree char *message = g_strdup_printf(C_("doubt", "%s. %s"), note->title, note->cause);
        hl_summary_add(summary,
                       &(HlSummaryItem){sizeof(HlSummaryItem), KIND_DOUBT, message,
                                        share >= 1 ? whole : (int64_t)(share * (double)whole + 0.5),
                                        find_stand_in(snapshot, note), .thread = HL_NONE});
    }
}
