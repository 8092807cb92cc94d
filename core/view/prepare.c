/* The job that most views need: to work something out from the snapshot, and keep it for drawing.
 */
#include "view/view-private.h"

struct HlPreparation {
    HlSnapshot *snapshot;
    HlOptions *options;
    HlViewport viewport;
    HlPrepareFunc prepare;
    GDestroyNotify free;
    void *result;
    HlView *view;
};

static void run(void *data, GCancellable *cancellable)
{
    HlPreparation *self = data;
    self->result = self->prepare(self->snapshot, self->options, &self->viewport, cancellable);
}

/* The job's data leaves with what the view had before. */
static void done(void *state, void *data)
{
    HlPreparation *self = data;
    HlView *view = self->view;
    if (!view->prepared)
        view->prepared = g_new0(HlPreparation, 1);
    HlPreparation before = *view->prepared;
    *view->prepared = *self;
    *self = before;
}

void hl_preparation_free(void *preparation)
{
    HlPreparation *self = preparation;
    if (self->result && self->free)
        self->free(self->result);
    g_clear_pointer(&self->options, hl_options_unref);
    g_clear_pointer(&self->snapshot, hl_snapshot_unref);
    g_free(self);
}

void hl_view_prepare(HlView *view, HlPrepareFunc prepare, GDestroyNotify free)
{
    static const HlJob job = {sizeof job, run, done, hl_preparation_free};
    HlPreparation work = {hl_snapshot_ref(hl_view_get_snapshot(view)),
                          hl_options_ref(view->options),
                          view->viewport,
                          prepare,
                          free,
                          NULL,
                          view};
    hl_view_start_job(view, &job, g_memdup2(&work, sizeof work));
}

void *hl_view_get_prepared(HlView *view)
{
    return view->prepared ? view->prepared->result : NULL;
}
