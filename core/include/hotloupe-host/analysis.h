/* The hosts' side of an analysis. It uses the main context of the thread that made it.
 *
 * Signals:
 *   changed (HlChanges)  the snapshot or the selection is new. The flags are 0 when only the
 *                        filter's list, a history or the busy state changed.
 *   failed (GError *)    a query could not be answered; the last snapshot and its filter stay.
 *   request (HlView *, const HlRequest *)  a view has called hl_view_request(). */
#pragma once

#include <hotloupe-host/query.h>

#define HL_TYPE_ANALYSIS (hl_analysis_get_type())
HL_API G_DECLARE_FINAL_TYPE(HlAnalysis, hl_analysis, HL, ANALYSIS, GObject)

/* Starts from a first snapshot, and takes over its query. */
HL_API HlAnalysis *hl_analysis_new(HlSnapshot *snapshot);

/* The latest answer. Take a reference to keep it past the next change. */
HL_API HlSnapshot *hl_analysis_get_snapshot(HlAnalysis *analysis);

/* What has been asked for, which the snapshot may not show yet. */
HL_API const HlQuery *hl_analysis_get_query(HlAnalysis *analysis);
HL_API bool hl_analysis_is_busy(HlAnalysis *analysis);

/* Runs the symbol readers in the background, and shows names as they arrive. Call it again, with
 * the same symbolizer, when modules are due again. */
HL_API void hl_analysis_load_symbols(HlAnalysis *analysis, HlSymbolizer *symbolizer);

/* After that, allows downloads from these servers, for the modules that the filter keeps. */
HL_API void hl_analysis_set_servers(HlAnalysis *analysis, GPtrArray *servers);

HL_API void hl_analysis_set_metric(HlAnalysis *analysis, HlMetricId metric, bool count);
HL_API void hl_analysis_set_search(HlAnalysis *analysis, GRegex *search);
HL_API void hl_analysis_set_filter(HlAnalysis *analysis, GPtrArray *filter);
HL_API void hl_analysis_set_comparison(HlAnalysis *analysis, HlComparison *comparison);
HL_API GPtrArray *hl_analysis_list_marked_spots(HlAnalysis *analysis); /* HlSpot */

/* Compares as a copy of `wanted` says. NULL stops comparing. */
HL_API void hl_analysis_compare(HlAnalysis *analysis, const HlComparison *wanted);

/* Compares the slowest of the frames that the markers of this name make with typical ones. */
HL_API void hl_analysis_compare_frames(HlAnalysis *analysis, const char *marker);

/* Gives what matches one of the marks' categories. HL_CATEGORY_DEFAULT takes that pattern's mark
 * off, and a NULL pattern all marks. */
HL_API void hl_analysis_mark(HlAnalysis *analysis, const char *pattern, HlCategoryId color);

/* The samples that code views weigh, among those that the filter keeps. */
typedef struct {
    bool by_path;      /* only those of the selected call path, if there is one */
    HlThreadId thread; /* or HL_NONE for all */
} HlCodeScope;

HL_API void hl_analysis_set_code_scope(HlAnalysis *analysis, HlCodeScope scope);
HL_API HlCodeScope hl_analysis_get_code_scope(HlAnalysis *analysis);

/* Selects the match after (+1) or before (-1) the selected function. */
HL_API void hl_analysis_select_match(HlAnalysis *analysis, int direction);

typedef enum {
    HL_HISTORY_FILTER,    /* Undo and Redo */
    HL_HISTORY_SELECTION, /* Back and Forward */
} HlHistoryKind;

/* `direction` is -1 or +1. */
HL_API bool hl_analysis_can_travel(HlAnalysis *analysis, HlHistoryKind kind, int direction);
HL_API void hl_analysis_travel(HlAnalysis *analysis, HlHistoryKind kind, int direction);

/* --- While a recording is under way ---
 *
 * The analysis goes over to later profiles. It emits "advancing" while it still has the old one,
 * and then "changed" with all bits. Processes, threads, modules and frames keep their ids, and more
 * may come. Times may shift, and the ids of nodes and markers mean something else. */

/* Between these it stays with its profile, as during a drag or under a menu. They nest. */
HL_API void hl_analysis_hold(HlAnalysis *analysis);
HL_API void hl_analysis_release(HlAnalysis *analysis);

/* The functions below this id are the same as before it last advanced. */
HL_API uint32_t hl_analysis_count_lasting_functions(HlAnalysis *analysis);
