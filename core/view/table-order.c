/* Lets a host have a view's table made on a thread of its own, and keep it past the view's end. */
#include "view/view-private.h"

struct HlTableOrder {
    HlTableWork *work;
};

HlTableOrder *hl_view_order_table(HlView *view)
{
    return g_memdup2(&(HlTableOrder){hl_table_work_new(view)}, sizeof(HlTableOrder));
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
