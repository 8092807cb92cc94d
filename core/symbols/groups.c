/* See groups.h. */
#include "symbols/groups.h"

#include "symbols/symbols-private.h"

typedef struct {
    char *name; /* a GRefString, which has the label after the name */
    HlFunctionId id;
    guint n_holders;
    GList link; /* in the queue of idle ones */
} Group;

struct HlGroups {
    HlSymbolizer *symbolizer;
    HlGroups *earlier;
    GHashTable *held; /* a set of Group */
};

static void group_free(void *data)
{
    g_ref_string_release(((Group *)data)->name);
    g_free(data);
}

void hl_group_table_init(HlGroupTable *table)
{
    *table = (HlGroupTable){g_hash_table_new_full(g_str_hash, g_str_equal, NULL, group_free)};
}

void hl_group_table_clear(HlGroupTable *table)
{
    g_hash_table_unref(table->by_name);
}

GPtrArray *hl_group_table_ref_names(const HlGroupTable *table)
{
    GPtrArray *names = g_ptr_array_new_with_free_func((GDestroyNotify)g_ref_string_release);
    GHashTableIter groups;
    g_hash_table_iter_init(&groups, table->by_name);
    for (void *name; g_hash_table_iter_next(&groups, &name, NULL);)
        g_ptr_array_add(names, g_ref_string_acquire(name));
    return names;
}

/* An idle group under a new name, or else a new one. */
static Group *make_group(HlSymbolizer *self, const char *name, const HlFunction *like)
{
    Group *group = g_queue_peek_head(&self->groups.idle);
    if (group) {
        g_hash_table_steal(self->groups.by_name, group->name);
        g_ref_string_release(group->name);
    } else {
        group = g_new(Group, 1);
        *group = (Group){.id = hl_function_table_add_blank(self->functions), .link.data = group};
        g_queue_push_tail_link(&self->groups.idle, &group->link);
    }
    g_autoptr(GString) both = g_string_append_c(g_string_new(name), '\0');
    g_autofree char *label = g_utf8_make_valid(like->label, -1);
    g_string_append(both, label);
    group->name = g_ref_string_new_len(both->str, (gssize)both->len);
    g_hash_table_insert(self->groups.by_name, group->name, group);
    g_array_index(hl_function_table_get_rows(self->functions), HlFunction, group->id) =
        (HlFunction){
            .size = sizeof(HlFunction),
            .name = group->name,
            .unique_name = group->name,
            .label = group->name + strlen(name) + 1,
            .module = HL_NONE,
            .category = like->category,
            .flags = HL_FUNCTION_GROUP | (like->flags & HL_FUNCTION_MINE),
        };
    self->n_groups_made++;
    return group;
}

HlFunctionId hl_groups_add(HlGroups *groups, const HlFunction *like)
{
    HlSymbolizer *self = groups->symbolizer;
    g_autofree char *valid = g_utf8_make_valid(like->name, -1);
    HL_LOCK(&self->functions_lock);
    HlFunctionId namesake = hl_function_table_find_without_module(self->functions, valid);
    if (namesake != HL_NONE)
        return namesake;
    Group *group = g_hash_table_lookup(self->groups.by_name, valid);
    if (!group)
        group = make_group(self, valid, like);
    if (g_hash_table_add(groups->held, group) && group->n_holders++ == 0)
        g_queue_unlink(&self->groups.idle, &group->link);
    return group->id;
}

HlGroups *hl_groups_new(const HlSymbols *symbols, HlGroups *earlier)
{
    HlGroups *groups = g_atomic_rc_box_new(HlGroups);
    *groups = (HlGroups){hl_symbolizer_ref(hl_symbols_get_symbolizer(symbols)),
                         hl_groups_ref(earlier), g_hash_table_new(NULL, NULL)};
    return groups;
}

HlGroups *hl_groups_ref(HlGroups *groups)
{
    return groups ? g_atomic_rc_box_acquire(groups) : NULL;
}

static void let_go(void *key, void *value, void *table)
{
    Group *group = key;
    if (--group->n_holders == 0)
        g_queue_push_tail_link(&((HlGroupTable *)table)->idle, &group->link);
}

static void groups_clear(void *data)
{
    HlGroups *groups = data;
    g_mutex_lock(&groups->symbolizer->functions_lock);
    g_hash_table_foreach(groups->held, let_go, &groups->symbolizer->groups);
    g_mutex_unlock(&groups->symbolizer->functions_lock);
    g_hash_table_unref(groups->held);
    hl_groups_unref(groups->earlier);
    hl_symbolizer_unref(groups->symbolizer);
}

void hl_groups_unref(HlGroups *groups)
{
    if (groups)
        g_atomic_rc_box_release_full(groups, groups_clear);
}
