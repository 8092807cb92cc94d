/* The files of a recording: temporary ones, and the place where the trace goes.
 *
 * A trace that is there already becomes FILE.old once the new one is whole. Nothing else is ever
 * written over or moved. */
#pragma once

#include "record.h"
#include "recording-common.h"

/* Makes an empty file beside `path`, which only its owner may read. */
char *trace_file_make_temporary(const char *path, const char *ending, GError **error);

/* The first of STEM, STEM-2, STEM-3 and so on, each with the ending, that is not taken. */
char *trace_file_find_free(const char *stem, const char *ending);

/* The folders beside a trace that belong to it, of PDBs or of the files of runtimes. */
void trace_file_move_companions(const char *from, const char *to);

/* Both include those. A failed move sets errno. */
bool trace_file_move(const char *from, const char *to);
void trace_file_remove(const char *path);

/* Under sudo, makes the file belong to the user who asked for it. */
void trace_file_give_to_user(const char *path);

typedef struct TracePlace TracePlace;

/* Refuses a path that holds anything but a trace. `format` is the id of the exporter that will
 * write there, or NULL for the recorder's own file. */
TracePlace *trace_place_new(const HlRegistry *registry, const char *path, const char *format,
                            GError **error);
void trace_place_free(TracePlace *place);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TracePlace, trace_place_free)

/* Moves `trace` there. `older` is set to where the earlier trace went, if it was kept. */
bool trace_place_fill(TracePlace *place, const char *trace, bool has_failed, char **older,
                      GError **error);
