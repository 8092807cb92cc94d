/* The system's dialog for choosing files or a folder. */
#pragma once

#include <adwaita.h>

typedef void (*GuiChooserFunc)(GtkWidget *owner, GtkFileChooser *chooser);
typedef void (*GuiChosenFunc)(GtkWidget *owner, const char *path);

/* The key of an owner's data that is dropped if nothing is chosen. */
#define GUI_WHILE_CHOOSING "gui-while-choosing"

/* `prepare` may be NULL. `chosen` is not called if the user cancels or the owner is gone. */
void gui_choose_path(GtkWidget *owner, const char *title, GtkFileChooserAction action,
                     GuiChooserFunc prepare, GuiChosenFunc chosen);

/* The same for one or more files to open. */
void gui_choose_paths(GtkWidget *owner, const char *title,
                      void (*chosen)(GtkWidget *owner, const char *const *paths));
