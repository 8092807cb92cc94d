/* GNU build ids, as lower-case hex. */
#pragma once

#include <hotloupe/hotloupe.h>

char *build_id_from_bytes(const void *bytes, size_t size);

/* Whether text from a trace is a build id, and so is safe in a path. */
bool build_id_is_valid(const char *id);

/* Allows for perf, which pads or cuts ids to 20 bytes. `actual` may be NULL. */
bool build_id_matches(const char *recorded, const char *actual);

/* Reports a place whose id, `actual` or NULL, is not the one wanted. */
void build_id_report_mismatch(HlSymbolSearch *search, const char *place, const char *wanted,
                              const char *actual);

/* Where a path in one of `folders` leads if that is a root, whose links stay inside it. If there is
 * nothing there, or it is in none, this is the path itself: perf's cache and ordinary folders have
 * links to this machine's files. */
char *follow_links_in_folders(const char *const *folders, const char *path);

/* FOLDER/.build-id/ab/cdef, for each id that a recorded one may stand for. */
GStrv build_id_list_paths(const char *folder, const char *id);

/* perf's caches: the user's and root's under each of `folders` that has them, then this machine's.
 */
GStrv build_id_list_caches(const char *const *folders);

/* The id without the zeroes that older perf pads a short one with; NULL if it is not valid. */
char *build_id_dup_unpadded(const char *id);
