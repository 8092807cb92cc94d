/* The sets of labels that samples carry. Each different set is stored once. */
#include "model/builder-private.h"

static int compare_labels(const void *left, const void *right)
{
    const HlField *a = left;
    const HlField *b = right;
    return a->key != b->key ? strcmp(a->key, b->key) : strcmp(a->value, b->value);
}

/* Returns how many labels are left. */
static uint32_t join_repeated_keys(HlBuilder *builder, HlField *labels, uint32_t count)
{
    uint32_t n_left = 0;
    for (uint32_t first = 0, end = 1; first < count; first = end++) {
        g_autoptr(GString) values = NULL;
        for (; end < count && labels[end].key == labels[first].key; end++) {
            values = values ? values : g_string_new(labels[first].value);
            g_string_append(g_string_append_c(values, ','), labels[end].value);
        }
        labels[n_left++] =
            (HlField){labels[first].key,
                      values ? hl_builder_intern(builder, values->str) : labels[first].value};
    }
    return n_left;
}

HlLabelsId hl_builder_add_labels(HlBuilder *builder, const HlField *labels, uint32_t count)
{
    if (count == 0)
        return HL_NO_LABELS;
    g_autofree HlField *sorted = g_new(HlField, count);
    for (uint32_t i = 0; i < count; i++)
        sorted[i] = (HlField){hl_builder_intern(builder, labels[i].key ? labels[i].key : ""),
                              hl_builder_intern(builder, labels[i].value ? labels[i].value : "")};
    qsort(sorted, count, sizeof *sorted, compare_labels);
    count = join_repeated_keys(builder, sorted, count);
    g_autoptr(GBytes) set = g_bytes_new_take(g_steal_pointer(&sorted), count * sizeof(HlField));
    HlLabelsId id = GPOINTER_TO_UINT(g_hash_table_lookup(builder->label_ids, set));
    if (id == HL_NO_LABELS) {
        g_ptr_array_add(builder->profile->label_sets, g_bytes_ref(set));
        id = builder->profile->label_sets->len;
        g_hash_table_insert(builder->label_ids, set, GUINT_TO_POINTER(id));
    }
    return id;
}

void hl_builder_use_labels(HlBuilder *builder, HlLabelsId labels)
{
    if (hl_builder_check_id(builder, labels, hl_profile_count_label_sets(builder->profile)))
        builder->labels = labels;
}

void hl_builder_label_last_sample(HlBuilder *builder, HlMetricStore *store)
{
    while (!builder->error && store->labels.count < store->time_ns.count) {
        HlLabelsId labels =
            store->labels.count + 1 == store->time_ns.count ? builder->labels : HL_NO_LABELS;
        hl_builder_append(builder, &store->labels, &labels, sizeof labels);
    }
}

uint32_t hl_profile_count_label_sets(const HlProfile *profile)
{
    return profile->label_sets->len + 1;
}

const HlField *hl_profile_get_labels(const HlProfile *profile, HlLabelsId id, uint32_t *count)
{
    gsize size = 0;
    const HlField *labels =
        id == HL_NO_LABELS ? NULL : g_bytes_get_data(profile->label_sets->pdata[id - 1], &size);
    *count = (uint32_t)(size / sizeof *labels);
    return labels;
}

const char *hl_profile_find_label(const HlProfile *profile, HlLabelsId id, const char *key)
{
    uint32_t count = 0;
    const HlField *labels = hl_profile_get_labels(profile, id, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (g_str_equal(labels[i].key, key))
            return labels[i].value;
    }
    return NULL;
}
