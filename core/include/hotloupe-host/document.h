/* One open trace. It reads the file, finds its symbols, and opens the files that it is compared
 * with. Every host opens traces through it.
 *
 * A host with a main loop calls hl_document_open(), and gets an analysis. Unless a recording is
 * under way, an analysis has one profile for life, so that ids stay valid. When the trace is read
 * again, the document makes a new one and carries over the metric, filter, marks, search, baseline,
 * selection, zoom and both histories.
 *
 * Properties:
 *   analysis         HlAnalysis, or NULL until a trace is open
 *   location         of that trace, or NULL
 *   opening          the location that is being read, or NULL. The open trace stays meanwhile
 *   is-live          it follows a recording
 *   is-reading-runs  files to compare with are being read
 *
 * Signals:
 *   failed (GError *)  a file did not open. Whatever was open stays
 *   advanced           the analysis has gone over to a later profile of a live recording
 *   binary-found       a binary has turned up that the importer missed, so reading the trace again
 *                      may give better stacks */
#pragma once

#include <hotloupe-host/analysis.h>
#include <hotloupe-host/live.h>
#include <hotloupe-host/load.h>

#define HL_TYPE_DOCUMENT (hl_document_get_type())
HL_API G_DECLARE_FINAL_TYPE(HlDocument, hl_document, HL, DOCUMENT, GObject)

typedef enum {
    HL_DOCUMENT_NO_SYMBOLS = 1 << 0, /* no binary is opened. Only for hosts without a main loop */
    HL_DOCUMENT_NO_INLINES = 1 << 1,
} HlDocumentFlags;

/* The registry must outlive it. */
HL_API HlDocument *hl_document_new(const HlRegistry *registry, HlDocumentFlags flags);

/* --- Where files are found. A change also applies to the trace that is open. --- */

HL_API void hl_document_set_folders(HlDocument *self, const char *const *folders);
HL_API void hl_document_set_source_map(HlDocument *self, GVariant *map); /* see source-map.h */
HL_API void hl_document_set_servers(HlDocument *self, GPtrArray *servers);

/* Offers a file to a module of the open trace, now and whenever that is read again. */
HL_API void hl_document_locate(HlDocument *self, HlModuleId module, const char *path);

/* The importer's options from now on, as for hl_options_parse(). Once a trace is open, files of
 * other formats are read without them. */
HL_API void hl_document_set_import_options(HlDocument *self, const char *const *settings);

/* How much is read from now on. With HL_READ_EVENTS, `metric` is one more metric of events to make,
 * or NULL. hl_document_open() sets this itself. */
HL_API void hl_document_set_depth(HlDocument *self, HlReadDepth depth, const char *metric);

/* For the files that are read from now on, as for hl_symbolizer_set_owners(). */
HL_API void hl_document_set_owners(HlDocument *self, const char *const *choices);

/* Remembers one such choice in the user's owners.ini, and applies it to the open trace and its
 * baseline. NULL forgets all that were remembered. */
HL_API bool hl_document_choose_owner(HlDocument *self, const char *choice, GError **error);

/* Applies owners.ini again, after something else has changed it. */
HL_API void hl_document_reread_owners(HlDocument *self);

/* Whether inlined calls are frames, in the open trace and its baseline too. */
HL_API void hl_document_set_inlines(HlDocument *self, bool inlines);

/* --- Progress. Any thread may ask while the document's own is blocked in a read or an answer. ---
 */

/* How much of a file has been read, from 0 to 1. */
HL_API double hl_document_get_progress(HlDocument *self);
HL_API HlSymbolProgress hl_document_get_symbol_progress(HlDocument *self);

/* --- With a main loop. Each of these cancels whichever of them is under way. --- */

HL_API void hl_document_open(HlDocument *self, const char *location);

/* False if the trace did not come from a file that can be read again. */
HL_API bool hl_document_reload(HlDocument *self);

/* Reads it again with its events, unless it has them. With `metric`, it goes over to that metric of
 * events, and reads the files that it is compared with again too. False as above. */
HL_API bool hl_document_read_events(HlDocument *self, const char *metric);

/* Makes the first file of the baseline the open trace, and the open trace the baseline. */
HL_API void hl_document_swap_sides(HlDocument *self);

HL_API void hl_document_cancel_opening(HlDocument *self);

/* Opens files to compare with: as the baseline, or else as more runs beside the open trace. */
HL_API void hl_document_compare_files(HlDocument *self, const char *const *locations,
                                      bool is_baseline);
HL_API void hl_document_cancel_runs(HlDocument *self);

HL_API HlAnalysis *hl_document_get_analysis(HlDocument *self);
HL_API const char *hl_document_get_location(HlDocument *self);
HL_API const char *hl_document_get_opening(HlDocument *self);
HL_API bool hl_document_is_reading_runs(HlDocument *self);

/* Whether the analysis has taken over from an earlier one of the same trace. */
HL_API bool hl_document_is_reloaded(HlDocument *self);

/* --- With a main loop: a recording that is under way --- */

/* Opens it as a new trace, whose analysis then advances about once a second. Updates
 * that take long come less often. Opening anything else ends this. */
HL_API void hl_document_follow(HlDocument *self, HlLiveTrace *live);
HL_API HlLiveTrace *hl_document_get_live(HlDocument *self); /* or NULL */

/* While it is paused, only a change of `last_ns` brings an update. That is as for
 * hl_live_trace_dup_profile(). */
HL_API void hl_document_pause(HlDocument *self, bool is_paused);
HL_API void hl_document_watch(HlDocument *self, int64_t last_ns);
HL_API int64_t hl_document_get_watched(HlDocument *self);

/* For a live trace that has been finished: goes over to the file in which it is saved, or with a
 * NULL `location`, shows all of it as it is. */
HL_API void hl_document_stop_following(HlDocument *self, const char *location);

/* --- Without a main loop: read once, and then ask. --- */

/* The profile belongs to the document. */
HL_API const HlProfile *hl_document_read(HlDocument *self, const char *location,
                                         GCancellable *cancellable, GError **error);

/* In place of that, for a profile that is in memory. */
HL_API void hl_document_take_profile(HlDocument *self, HlProfile *profile);

/* The same for a file to compare with, with all of its names. */
HL_API HlSymbols *hl_document_read_run(HlDocument *self, const char *location, GError **error);

/* The query's `symbols` are ignored. The first call looks up all names, and downloads those of the
 * modules that its filter keeps. After that, any thread may ask, and builds on recent answers. */
HL_API HlSnapshot *hl_document_answer(HlDocument *self, const HlQuery *query,
                                      GCancellable *cancellable, GError **error);
