/* The traces opened lately. */
#pragma once

#include <adwaita.h>

typedef struct {
    char *path;
    char *summary;
    int64_t opened;
} GuiRecent;

GArray *gui_recent_list(void); /* GuiRecent, latest first */
void gui_recent_add(const char *path, const char *summary);
void gui_recent_remove(const char *path);

/* What a menu calls a trace. */
char *gui_recent_name(const char *path);
