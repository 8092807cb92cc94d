/* The keys: their names, and the value that each gives to a sample or a marker. */
#include "pivot.h"

#include <glib/gi18n-lib.h>

#define FIELD_PREFIX "field:"
#define LABEL_PREFIX "label:"

static const struct {
    const char *id;
    const char *title;
    bool needs_samples;
} kinds[KEY_FIELD] = {
    [KEY_PROCESS] = {"process", N_("Process")},
    [KEY_THREAD] = {"thread", N_("Thread")},
    [KEY_CPU] = {"cpu", N_("CPU"), true},
    [KEY_MODULE] = {"module", N_("Module"), true},
    [KEY_FUNCTION] = {"function", N_("Function"), true},
    [KEY_CATEGORY] = {"category", N_("Category")},
    [KEY_FILE] = {"file", N_("File"), true},
    [KEY_STACK] = {"stack", N_("Stack"), true},
    [KEY_MARKER] = {"marker", N_("Marker")},
};

static KeyKind find_kind(const char *id)
{
    KeyKind kind = 0;
    while (kind < KEY_FIELD && !g_str_equal(kinds[kind].id, id))
        kind++;
    return g_str_has_prefix(id, LABEL_PREFIX) ? KEY_LABEL : kind;
}

static bool groups_markers(KeyKind kind)
{
    return kind == KEY_MARKER || kind == KEY_FIELD;
}

const char *key_get_title(const Key *key)
{
    return key->field ? key->field : _(kinds[key->kind].title);
}

/* A comma would end the key, so it is escaped as in a URI. */
static void add_choices(HlChoices *choices, GHashTable *seen, bool are_labels,
                        const HlField *fields, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        if (!g_hash_table_add(seen, (void *)fields[i].key))
            continue;
        g_autoptr(GString) id = g_string_new(fields[i].key);
        g_string_replace(id, "%", "%25", 0);
        g_string_replace(id, ",", "%2C", 0);
        g_string_prepend(id, are_labels ? LABEL_PREFIX : FIELD_PREFIX);
        g_autofree char *title =
            g_strdup_printf(are_labels ? _("Label “%s”") : _("Field “%s”"), fields[i].key);
        hl_choices_add(choices, id->str, title);
    }
}

void keys_list(HlSnapshot *snapshot, HlChoices *choices)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    for (KeyKind kind = 0; kind < KEY_FIELD; kind++)
        hl_choices_add(choices, kinds[kind].id, _(kinds[kind].title));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (HlMarkerId id = 0; id < hl_profile_count_markers(profile); id++) {
        const HlMarker *marker = hl_profile_get_marker(profile, id);
        add_choices(choices, seen, false, marker->fields, marker->n_fields);
    }
    g_hash_table_remove_all(seen);
    for (HlLabelsId set = 0; set < hl_profile_count_label_sets(profile); set++) {
        uint32_t count = 0;
        const HlField *labels = hl_profile_get_labels(profile, set, &count);
        add_choices(choices, seen, true, labels, count);
    }
}

char *keys_check(const char *list)
{
    g_auto(GStrv) ids = g_strsplit(list, ",", -1);
    const char *of_markers = NULL;
    const char *of_samples = NULL;
    for (char **id = ids; *id; id++) {
        KeyKind kind = find_kind(*id);
        if (groups_markers(kind))
            of_markers = *id;
        else if (kind == KEY_LABEL || kinds[kind].needs_samples)
            of_samples = *id;
    }
    if (!of_markers || !of_samples)
        return NULL;
    return g_strdup_printf(_("“%s” groups markers, and markers have no “%s”. They go with process, "
                             "thread, category, marker and fields."),
                           of_markers, of_samples);
}

/* --- Values --- */

/* Equal strings of a profile are one pointer, but a symbol reader's need not be. */
static uint32_t number_text(Key *key, GHashTable *numbers, const char *text)
{
    uint32_t number = text ? GPOINTER_TO_UINT(g_hash_table_lookup(numbers, text)) : 0;
    if (text && number == 0) {
        number = key->texts->len;
        g_ptr_array_add(key->texts, (void *)text);
        g_hash_table_insert(numbers, (void *)text, GUINT_TO_POINTER(number));
    }
    return number;
}

static const char *find_field(const HlMarker *marker, const char *name)
{
    for (uint32_t i = 0; i < marker->n_fields; i++) {
        if (g_str_equal(marker->fields[i].key, name))
            return marker->fields[i].value;
    }
    return NULL;
}

static void number_markers(const Pivot *pivot, Key *key)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    uint32_t count = hl_profile_count_markers(pivot->profile);
    key->values = g_new(uint32_t, count + 1);
    for (HlMarkerId id = 0; id < count; id++) {
        const HlMarker *marker = hl_profile_get_marker(pivot->profile, id);
        key->values[id] =
            key->kind == KEY_CATEGORY
                ? marker->category
                : number_text(key, numbers,
                              key->field ? find_field(marker, key->field) : marker->name);
    }
}

static void number_label_sets(const Pivot *pivot, Key *key)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(NULL, NULL);
    uint32_t count = hl_profile_count_label_sets(pivot->profile);
    key->values = g_new(uint32_t, count);
    for (HlLabelsId set = 0; set < count; set++)
        key->values[set] =
            number_text(key, numbers, hl_profile_find_label(pivot->profile, set, key->field));
}

/* For each module, the first that has its name. No reader could tell their rows apart, and no
 * pattern either. */
static HlModuleId *list_namesakes(const HlProfile *profile)
{
    g_autoptr(GHashTable) firsts = g_hash_table_new(NULL, NULL);
    HlModuleId *namesakes = g_new(HlModuleId, hl_profile_count_modules(profile) + 1);
    for (HlModuleId id = hl_profile_count_modules(profile); id-- > 0;)
        g_hash_table_insert(firsts, (void *)hl_profile_get_module(profile, id)->name,
                            GUINT_TO_POINTER(id));
    for (HlModuleId id = 0; id < hl_profile_count_modules(profile); id++)
        namesakes[id] =
            GPOINTER_TO_UINT(g_hash_table_lookup(firsts, hl_profile_get_module(profile, id)->name));
    return namesakes;
}

static void number_functions(const Pivot *pivot, Key *key)
{
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autofree HlModuleId *namesakes = list_namesakes(pivot->profile);
    uint32_t count = hl_symbols_count_functions(hl_snapshot_get_symbols(pivot->snapshot));
    key->values = g_new(uint32_t, count + 1);
    for (HlFunctionId id = 0; id < count; id++) {
        const HlFunction *function = hl_snapshot_get_function(pivot->snapshot, id);
        HlModuleId module = function->module == HL_NONE ? HL_NONE : namesakes[function->module];
        if (key->kind == KEY_FUNCTION)
            key->values[id] = id;
        else if (key->kind == KEY_FILE)
            key->values[id] = number_text(key, numbers, function->file);
        else
            key->values[id] = key->kind == KEY_MODULE ? module + 1 : function->category;
    }
}

Pivot *pivot_new(HlSnapshot *snapshot, const char *list)
{
    g_auto(GStrv) ids = g_strsplit(list, ",", -1);
    Pivot *pivot = g_atomic_rc_box_new(Pivot);
    *pivot = (Pivot){hl_snapshot_ref(snapshot),
                     hl_snapshot_get_profile(snapshot),
                     false,
                     g_str_equal(hl_snapshot_get_metric(snapshot)->name, HL_METRIC_SCOPES),
                     g_strv_length(ids),
                     g_new0(Key, g_strv_length(ids))};
    for (guint i = 0; i < pivot->n_keys; i++)
        pivot->of_markers |= groups_markers(find_kind(ids[i]));
    for (guint i = 0; i < pivot->n_keys; i++) {
        Key *key = &pivot->keys[i];
        *key = (Key){find_kind(ids[i]), g_strdup(ids[i]), .texts = g_ptr_array_new()};
        g_ptr_array_add(key->texts, NULL);
        if (key->kind >= KEY_FIELD)
            key->field = g_uri_unescape_string(strchr(ids[i], ':') + 1, NULL);
        if (key->kind == KEY_LABEL)
            number_label_sets(pivot, key);
        else if (key->kind > KEY_CPU && key->kind != KEY_STACK)
            (pivot->of_markers ? number_markers : number_functions)(pivot, key);
    }
    return pivot;
}

Pivot *pivot_ref(Pivot *pivot)
{
    return g_atomic_rc_box_acquire(pivot);
}

static void pivot_clear(void *data)
{
    Pivot *pivot = data;
    for (Key *key = pivot->keys; key < pivot->keys + pivot->n_keys; key++) {
        g_free(key->id);
        g_free(key->field);
        g_free(key->values);
        g_ptr_array_unref(key->texts);
    }
    g_free(pivot->keys);
    hl_snapshot_unref(pivot->snapshot);
}

void pivot_unref(Pivot *pivot)
{
    g_atomic_rc_box_release_full(pivot, pivot_clear);
}

void key_apply(const Pivot *pivot, const Key *key, const Item *items, uint32_t count, Item *result)
{
    const HlSamples *samples = hl_snapshot_get_weighed_samples(pivot->snapshot);
    const HlFunctionId *functions = hl_snapshot_get_tree(pivot->snapshot)->function;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)items[i];
        uint32_t value = 0;
        if (key->kind == KEY_LABEL)
            value = samples->labels ? key->values[samples->labels[index]] : 0;
        else if (key->values)
            value = key->values[pivot->of_markers ? index : functions[samples->node[index]]];
        else if (key->kind == KEY_STACK)
            value = samples->node[index];
        else if (key->kind == KEY_CPU)
            value = samples->cpu[index];
        else
            value = pivot->of_markers ? hl_profile_get_marker(pivot->profile, index)->thread
                                      : samples->thread[index];
        if (key->kind == KEY_PROCESS)
            value = hl_profile_get_thread(pivot->profile, value)->process;
        result[i] = (Item)value << 32 | index;
    }
}
