/* Recorded paths of any system, and URLs, taken apart so that they can be compared and moved. */
#pragma once

#include <hotloupe/types.h>

typedef struct {
    char *text;       /* a file: URL has become a path, and another has lost its query */
    GPtrArray *parts; /* with no "." and, except at the start of a relative path, no ".." */
    bool is_relative;
    bool is_windows; /* so case does not matter */
    bool is_url;
} HlRecordedPath;

void hl_recorded_path_init(HlRecordedPath *path, const char *text);
void hl_recorded_path_clear(HlRecordedPath *path);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(HlRecordedPath, hl_recorded_path_clear)

bool hl_recorded_path_starts_with(const HlRecordedPath *path, const HlRecordedPath *start);

/* Its parts from `first` on, under a folder of this machine. */
char *hl_recorded_path_dup_under(const HlRecordedPath *path, guint first, const char *folder);
