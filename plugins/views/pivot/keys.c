/* The keys: their names, and the value that each gives to an item. */
#include "pivot.h"

#include <glib/gi18n-lib.h>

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

static void add_choice(HlChoices *choices, KeyKind kind, const char *field)
{
    g_autofree char *id = field_dup_choice(kind == KEY_LABEL ? "label" : "field", field);
    g_autofree char *title =
        g_strdup_printf(kind == KEY_LABEL ? _("Label “%s”") : _("Field “%s”"), field);
    hl_choices_add(choices, id, title);
}

static bool suits(KeyKind kind, Source source)
{
    if (source == SOURCE_SAMPLES || kind == KEY_FIELD)
        return true;
    return kind != KEY_LABEL && !kinds[kind].needs_samples &&
           (source == SOURCE_MARKERS || kind != KEY_CATEGORY);
}

void keys_list(HlSnapshot *snapshot, HlChoices *choices)
{
    const HlProfile *profile = hl_snapshot_get_profile(snapshot);
    for (KeyKind kind = 0; kind < KEY_FIELD; kind++)
        hl_choices_add(choices, kinds[kind].id, _(kinds[kind].title));
    g_autoptr(GPtrArray) fields = fields_list(snapshot, choices, false);
    for (guint i = 0; i < fields->len; i++)
        add_choice(choices, KEY_FIELD, fields->pdata[i]);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (HlLabelsId set = 0; set < hl_profile_count_label_sets(profile); set++) {
        uint32_t count = 0;
        const HlField *labels = hl_profile_get_labels(profile, set, &count);
        for (uint32_t i = 0; i < count; i++) {
            if (g_hash_table_add(seen, (void *)labels[i].key))
                add_choice(choices, KEY_LABEL, labels[i].key);
        }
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
        else if (!suits(kind, SOURCE_MARKERS))
            of_samples = *id;
    }
    if (!of_markers || !of_samples)
        return NULL;
    return g_strdup_printf(_("“%s” groups markers, and markers have no “%s”. They go with process, "
                             "thread, category, marker and fields."),
                           of_markers, of_samples);
}

/* --- Values --- */

uint32_t key_number_text(Key *key, const char *text)
{
    uint32_t number = text ? GPOINTER_TO_UINT(g_hash_table_lookup(key->numbers, text)) : 0;
    if (text && number == 0) {
        number = key->texts->len;
        g_ptr_array_add(key->texts, (void *)text);
        g_hash_table_insert(key->numbers, (void *)text, GUINT_TO_POINTER(number));
    }
    return number;
}

static const char *find_field(const HlMarker *marker, const char *name)
{
    uint32_t index = marker_find_field(marker, name);
    return index == HL_NONE ? NULL : marker->fields[index].value;
}

static void number_markers(const Pivot *pivot, Key *key)
{
    uint32_t count = hl_profile_count_markers(pivot->profile);
    key->values = g_new(uint32_t, count + 1);
    for (HlMarkerId id = 0; id < count; id++) {
        const HlMarker *marker = hl_profile_get_marker(pivot->profile, id);
        key->values[id] =
            key->kind == KEY_CATEGORY
                ? marker->category
                : key_number_text(key, key->field ? find_field(marker, key->field) : marker->name);
    }
}

static void number_label_sets(const Pivot *pivot, Key *key)
{
    uint32_t count = hl_profile_count_label_sets(pivot->profile);
    key->values = g_new(uint32_t, count);
    for (HlLabelsId set = 0; set < count; set++)
        key->values[set] =
            key_number_text(key, hl_profile_find_label(pivot->profile, set, key->field));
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
    g_autofree HlModuleId *namesakes = list_namesakes(pivot->profile);
    uint32_t count = hl_symbols_count_functions(hl_snapshot_get_symbols(pivot->snapshot));
    key->values = g_new(uint32_t, count + 1);
    for (HlFunctionId id = 0; id < count; id++) {
        const HlFunction *function = hl_snapshot_get_function(pivot->snapshot, id);
        HlModuleId module = function->module == HL_NONE ? HL_NONE : namesakes[function->module];
        if (key->kind == KEY_FUNCTION)
            key->values[id] = id;
        else if (key->kind == KEY_FILE)
            key->values[id] = key_number_text(key, function->file);
        else
            key->values[id] = key->kind == KEY_MODULE ? module + 1 : function->category;
    }
}

static void add_key(Pivot *pivot, const char *id)
{
    Key *key = &pivot->keys[pivot->n_keys++];
    *key = (Key){find_kind(id), g_strdup(id), .texts = g_ptr_array_new()};
    /* Equal strings of a profile are one pointer, but a symbol reader's need not be. */
    key->numbers = key->kind == KEY_FILE ? g_hash_table_new(g_str_hash, g_str_equal)
                                         : g_hash_table_new(NULL, NULL);
    g_ptr_array_add(key->texts, NULL);
    if (key->kind >= KEY_FIELD)
        key->field = g_uri_unescape_string(strchr(id, ':') + 1, NULL);
    if (key->kind == KEY_LABEL)
        number_label_sets(pivot, key);
    else if (key->kind > KEY_CPU && key->kind != KEY_STACK && pivot->source != SOURCE_EVENTS)
        (pivot->source == SOURCE_MARKERS ? number_markers : number_functions)(pivot, key);
}

static bool names_markers(const Pivot *pivot, char **keys)
{
    bool is_named = false;
    for (char **id = keys; *id; id++)
        is_named |= groups_markers(find_kind(*id));
    for (guint i = 0; i < pivot->n_series; i++)
        is_named |= pivot->series[i].field != NULL;
    return is_named;
}

/* The user sets one option at a time, so keys that do not suit the others are only left out. */
static void add_keys(Pivot *pivot, char **ids)
{
    pivot->keys = g_new(Key, g_strv_length(ids));
    for (char **id = ids; *id; id++) {
        KeyKind kind = find_kind(*id);
        if (suits(kind, pivot->source))
            add_key(pivot, *id);
        else
            pivot->left_out = kind == KEY_LABEL ? _("Label") : _(kinds[kind].title);
    }
    if (pivot->n_keys == 0)
        add_key(pivot, kinds[KEY_MARKER].id);
}

Pivot *pivot_new(HlSnapshot *snapshot, const HlOptions *options, GCancellable *cancellable)
{
    g_auto(GStrv) ids = g_strsplit(hl_options_get_text(options, "by"), ",", -1);
    const char *name = hl_options_get_text(options, HL_EVENT_KIND_OPTION);
    g_autoptr(Pivot) pivot = g_atomic_rc_box_new(Pivot);
    *pivot =
        (Pivot){hl_snapshot_ref(snapshot), hl_snapshot_get_profile(snapshot),
                .of_scopes = g_str_equal(hl_snapshot_get_metric(snapshot)->name, HL_METRIC_SCOPES)};
    if (*name) {
        pivot->log = hl_profile_get_events(pivot->profile);
        HlEventKindId kind = hl_event_log_find_kind(pivot->log, name);
        pivot->kind = kind == HL_NONE ? NULL : pivot->log->kinds[kind];
        pivot->texts = g_string_chunk_new(4096);
    }
    figures_parse(pivot, hl_options_get_text(options, "columns"));
    pivot->source = *name                       ? SOURCE_EVENTS
                    : names_markers(pivot, ids) ? SOURCE_MARKERS
                                                : SOURCE_SAMPLES;
    add_keys(pivot, ids);
    if (pivot->source == SOURCE_MARKERS)
        fields_measure_markers(pivot);
    if (pivot->source == SOURCE_EVENTS && !fields_read_events(pivot, cancellable))
        return NULL;
    return g_steal_pointer(&pivot);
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
        g_hash_table_unref(key->numbers);
    }
    for (guint i = 0; i < pivot->n_figures; i++)
        g_free(pivot->figures[i].id);
    for (guint i = 0; i < pivot->n_series; i++) {
        g_free(pivot->series[i].field);
        g_free(pivot->series[i].values);
    }
    g_free(pivot->figures);
    g_free(pivot->series);
    g_clear_pointer(&pivot->events, g_array_unref);
    g_clear_pointer(&pivot->texts, g_string_chunk_free);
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
    bool of_samples = pivot->source == SOURCE_SAMPLES;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = (uint32_t)items[i];
        uint32_t value = 0;
        if (key->kind == KEY_LABEL)
            value = samples->labels ? key->values[samples->labels[index]] : 0;
        else if (key->values)
            value = key->values[of_samples ? functions[samples->node[index]] : index];
        else if (key->kind == KEY_STACK)
            value = samples->node[index];
        else if (key->kind == KEY_CPU)
            value = samples->cpu[index];
        else
            value = of_samples ? samples->thread[index]
                               : hl_profile_get_marker(pivot->profile, index)->thread;
        if (key->kind == KEY_PROCESS && !key->values)
            value = hl_profile_get_thread(pivot->profile, value)->process;
        result[i] = (Item)value << 32 | index;
    }
}
