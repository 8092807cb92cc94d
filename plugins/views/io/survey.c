/* See io.h. */
#include "io.h"

static void group_free(void *data)
{
    g_ptr_array_unref(((Group *)data)->transfers);
    g_free(data);
}

static int compare_groups(const void *left, const void *right)
{
    const Group *a = *(const Group *const *)left;
    const Group *b = *(const Group *const *)right;
    return a->total_ns != b->total_ns ? (a->total_ns < b->total_ns) - (a->total_ns > b->total_ns)
                                      : (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

GPtrArray *io_list_groups(const HlSnapshot *snapshot)
{
    uint32_t count = 0;
    const HlTransfer *all = hl_profile_get_transfers(hl_snapshot_get_profile(snapshot), &count);
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    GHashTable *index = hl_keyed_table_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        const HlTransfer *row = &all[i];
        if (!hl_snapshot_keeps(snapshot, row->process, row->thread, row->time))
            continue;
        Group *group =
            hl_keyed_table_ensure(index,
                                  HL_ROW_KEY((uintptr_t)row->path, (uintptr_t)row->operation,
                                             (uint64_t)row->process << 8 | row->kind),
                                  sizeof *group);
        if (!group->first) {
            *group = (Group){group->key, row, .transfers = g_ptr_array_new()};
            g_ptr_array_add(groups, group);
        }
        group->bytes += row->bytes;
        group->total_ns += MIN(row->time.end_ns - row->time.start_ns, INT64_MAX - group->total_ns);
        g_ptr_array_add(group->transfers, (void *)row);
    }
    g_hash_table_steal_all(index);
    g_hash_table_unref(index);
    g_ptr_array_sort(groups, compare_groups);
    return groups;
}
