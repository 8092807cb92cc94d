/* Lets a host have a view's table made on a thread of its own, and keep it past the view's end. */
#include "view/view-private.h"

struct HlTableOrder {
    HlTableWork *work;
};

HlTableOrder *hl_view_order_table(HlView *view)
{
    HlTableOrder order = {hl_table_work_new(view)};
    if (view->component->view->draw) /* it has no rows for the user to open */
        order.work->depth = HL_USUAL_DEPTH;
    return g_memdup2(&order, sizeof order);
}

const HlTable *hl_table_order_make(HlTableOrder *order, const HlSnapshot **snapshot,
                                   GCancellable *cancellable)
{
    hl_table_work_run(order->work, cancellable);
    *snapshot = order->work->snapshot;
    return order->work->table;
}

void hl_table_order_free(HlTableOrder *order)
{
    hl_table_work_free(order->work);
    g_free(order);
}
