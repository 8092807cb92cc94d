/* Lays Markdown out as labels. Raw HTML stays text, and a picture stands as its caption. */
#pragma once

#include <adwaita.h>

/* `follow_link` is a swapped handler of GtkLabel's "activate-link". */
GtkWidget *gui_markdown_new(const char *markdown, GCallback follow_link, void *data);
GtkWidget *gui_markdown_find_heading(GtkWidget *markdown, const char *anchor);
