/* Saves to a file that the user picks, off the main thread. */
#pragma once

#include <adwaita.h>
#include <hotloupe-host/files.h>
#include <hotloupe/snapshot.h>

typedef struct {
    const char *title;
    const char *ending; /* of the suggested name */
    HlWriteFunc write;  /* on a worker */
    void *data;
    GDestroyNotify free;
    void (*chosen)(void *data, const char *path);  /* before `write`; may be NULL */
    void (*finished)(void *data, bool is_written); /* may be NULL */
    bool is_save; /* it may replace the saved profile that is open, all of which is in memory */
    char *(*describe_losses)(void *data); /* on the worker; may be NULL, and may return NULL */
} GuiExport;

void gui_export(GtkWidget *widget, const HlSnapshot *snapshot, const GuiExport *export);
void gui_export_profile(GtkWidget *widget, HlSnapshot *snapshot, const char *exporter_id);

/* An item for each exporter. */
void gui_export_fill_menu(GMenu *menu);
