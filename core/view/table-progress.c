/* Shows how far a table that takes long has come, and ends one that is no longer wanted. */
#include "view/table-view.h"

#include <glib/gi18n-lib.h>

enum {
    TICK_MS = 150
};

struct HlTableProgress {
    int permille; /* atomic, as is the next; 0 until the view reports any */
    int is_outdated;
};

static G_DEFINE_QUARK(hl_table_progress, progress)

bool hl_report_progress(GCancellable *cancellable, double fraction)
{
    HlTableProgress *progress =
        cancellable ? g_object_get_qdata(G_OBJECT(cancellable), progress_quark()) : NULL;
    if (progress)
        g_atomic_int_set(&progress->permille, fraction > 0 ? (int)(1000 * MIN(fraction, 1)) : 0);
    return !g_cancellable_is_cancelled(cancellable) &&
           !(progress && g_atomic_int_get(&progress->is_outdated));
}

void hl_table_progress_attach(HlTableProgress *progress, GCancellable *cancellable)
{
    g_object_set_qdata_full(G_OBJECT(cancellable), progress_quark(),
                            g_atomic_rc_box_acquire(progress), g_atomic_rc_box_release);
}

static gboolean on_tick(void *data)
{
    HlTableView *self = data;
    int permille = g_atomic_int_get(&self->progress->permille);
    if (permille > 0) {
        g_autofree char *status = g_strdup_printf(_("Searching… %d%%"), permille / 10);
        hl_view_enter(self->view);
        hl_view_set_status(self->view, status);
        hl_view_leave(self->view);
    }
    return G_SOURCE_CONTINUE;
}

void hl_table_view_end_progress(HlTableView *self)
{
    if (!self->progress)
        return;
    g_atomic_int_set(&self->progress->is_outdated, true);
    g_clear_pointer(&self->progress, g_atomic_rc_box_release);
    g_source_destroy(self->ticks);
    g_clear_pointer(&self->ticks, g_source_unref);
}

HlTableProgress *hl_table_view_begin_progress(HlTableView *self)
{
    hl_table_view_end_progress(self);
    self->progress = g_atomic_rc_box_new0(HlTableProgress);
    self->ticks = g_timeout_source_new(TICK_MS);
    g_source_set_callback(self->ticks, on_tick, self, NULL);
    g_source_attach(self->ticks, g_main_context_get_thread_default());
    return g_atomic_rc_box_acquire(self->progress);
}
