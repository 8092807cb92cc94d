/* See options.h. */
#include "plugin/options.h"

#include "base/base.h"
#include "base/crash.h"

#include <glib/gi18n-lib.h>
#include <math.h>

static GArray *copy_list(const void *const *list, size_t size)
{
    GArray *copies = g_array_new(FALSE, FALSE, (guint)size);
    for (; list && *list; list++) {
        g_array_set_size(copies, copies->len + 1);
        hl_struct_copy(copies->data + (copies->len - 1) * size, size, *list);
    }
    return copies;
}

GArray *hl_component_list_options(const HlComponent *component)
{
    const HlOption *const *options =
        component->kind == HL_COMPONENT_IMPORTER   ? component->importer->options
        : component->kind == HL_COMPONENT_EXPORTER ? component->exporter->options
        : component->kind == HL_COMPONENT_RECORDER ? component->recorder->options
        : component->kind == HL_COMPONENT_VIEW     ? component->view->options
                                                   : NULL;
    return copy_list((const void *const *)options, sizeof(HlOption));
}

GArray *hl_view_type_list_actions(const HlViewType *type)
{
    return copy_list((const void *const *)type->actions, sizeof(HlAction));
}

HlChoices *hl_option_list_offers(const HlOption *option, HlSnapshot *snapshot,
                                 const HlOptions *options)
{
    HlChoices *choices = g_new(HlChoices, 1);
    choices->values = g_ptr_array_new_with_free_func(g_free);
    choices->labels = g_ptr_array_new_with_free_func(g_free);
    choices->options = options;
    if (option->list_choices)
        option->list_choices(snapshot, choices);
    choices->options = NULL;
    return choices;
}

HlChoices *hl_option_list_choices(const HlOption *option, HlSnapshot *snapshot)
{
    return hl_option_list_offers(option, snapshot, NULL);
}

const HlOptions *hl_choices_get_options(const HlChoices *choices)
{
    return choices->options;
}

void hl_choices_add(HlChoices *choices, const char *value, const char *label)
{
    g_ptr_array_add(choices->values, g_utf8_make_valid(value, -1));
    g_ptr_array_add(choices->labels, g_utf8_make_valid(label, -1));
}

void hl_choices_free(HlChoices *choices)
{
    g_ptr_array_unref(choices->values);
    g_ptr_array_unref(choices->labels);
    g_free(choices);
}

const char *hl_option_get_initial(const HlOption *option)
{
    return option->initial ? option->initial : option->type == HL_OPTION_SWITCH ? "false" : "";
}

HlOptions *hl_options_new(const HlComponent *component)
{
    HlOptions *options = g_atomic_rc_box_new0(HlOptions);
    options->component = component;
    options->function = options->revealed = options->marker = options->event =
        options->scope.thread = HL_NONE;
    options->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GArray) declared = hl_component_list_options(component);
    for (guint i = 0; i < declared->len; i++) {
        const HlOption *option = &g_array_index(declared, HlOption, i);
        g_hash_table_insert(options->values, g_strdup(option->key),
                            g_strdup(hl_option_get_initial(option)));
    }
    return options;
}

HlOptions *hl_options_ref(const HlOptions *options)
{
    return g_atomic_rc_box_acquire((HlOptions *)options);
}

HlOptions *hl_options_copy(const HlOptions *options)
{
    HlOptions *copy = g_atomic_rc_box_dup(sizeof *options, (HlOptions *)options);
    g_hash_table_ref(copy->values);
    copy->path = options->path ? g_array_ref(options->path) : NULL;
    copy->opened = options->opened ? g_array_ref(options->opened) : NULL;
    return copy;
}

static void options_clear(void *data)
{
    HlOptions *options = data;
    g_hash_table_unref(options->values);
    g_clear_pointer(&options->path, g_array_unref);
    g_clear_pointer(&options->opened, g_array_unref);
}

void hl_options_unref(HlOptions *options)
{
    g_atomic_rc_box_release_full(options, options_clear);
}

static bool is_choice(const HlChoices *choices, const char *value)
{
    return g_ptr_array_find_with_equal_func(choices->values, value, g_str_equal, NULL);
}

static bool is_list_of_choices(const HlChoices *choices, const char *value)
{
    g_auto(GStrv) items = g_strsplit(value, ",", -1);
    for (char **item = items; *item; item++) {
        if (!is_choice(choices, *item) || g_strv_contains((const char *const *)item + 1, *item))
            return false;
    }
    return *items != NULL;
}

/* What the option takes, if `value` is not that. Else NULL. */
static char *check_value(const HlOption *option, HlSnapshot *snapshot, const char *value)
{
    enum {
        MAX_LISTED = 12
    };
    if (option->type == HL_OPTION_TEXT || (option->type == HL_OPTION_CHOICE && option->is_open))
        return NULL;
    if (option->type == HL_OPTION_SWITCH)
        return g_str_equal(value, "true") || g_str_equal(value, "false") ? NULL
                                                                         : g_strdup("true, false");
    if (option->type == HL_OPTION_NUMBER) {
        char *end = NULL;
        double number = g_ascii_strtod(value, &end);
        bool fits = end != value && !*end && number >= option->smallest &&
                    number <= option->largest && (!option->is_whole || number == floor(number));
        return fits ? NULL
                    : g_strdup_printf(option->is_whole ? _("a whole number from %.0f to %.0f")
                                                       : _("a number from %g to %g"),
                                      option->smallest, option->largest);
    }
    g_autoptr(HlChoices) choices = hl_option_list_choices(option, snapshot);
    if (option->type == HL_OPTION_LIST ? is_list_of_choices(choices, value)
                                       : is_choice(choices, value))
        return NULL;
    GString *listed = g_string_new(NULL);
    for (guint i = 0; i < MIN(choices->values->len, MAX_LISTED); i++)
        g_string_append_printf(listed, "%s%s", listed->len ? ", " : "",
                               (char *)choices->values->pdata[i]);
    if (listed->len == 0)
        g_string_append(listed, _("no choices in this trace"));
    g_autofree char *all = g_string_free(
        g_string_append(listed, choices->values->len > MAX_LISTED ? ", …" : ""), FALSE);
    return option->type == HL_OPTION_LIST
               ? g_strdup_printf(_("different items joined by commas, out of %s"), all)
               : g_steal_pointer(&all);
}

HlOptions *hl_options_change(const HlOptions *options, HlSnapshot *snapshot, const char *key,
                             const char *value, GError **error)
{
    HL_INSIDE(options->component->suspect);
    if (!g_hash_table_contains(options->values, key)) {
        g_set_error(error, HL_ERROR, HL_ERROR_USAGE, _("“%s” has no option “%s”."),
                    options->component->id, key);
        return NULL;
    }
    g_autoptr(GArray) declared = hl_component_list_options(options->component);
    HlOptions *changed = hl_options_copy(options);
    g_hash_table_unref(changed->values);
    changed->values = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (guint i = 0; i < declared->len; i++) {
        const HlOption *option = &g_array_index(declared, HlOption, i);
        bool is_it = g_str_equal(option->key, key);
        g_autofree char *wanted = is_it ? check_value(option, snapshot, value) : NULL;
        g_autofree char *objection =
            is_it && !wanted && option->check ? option->check(value) : NULL;
        if (objection)
            g_set_error_literal(error, HL_ERROR, HL_ERROR_USAGE, objection);
        else if (wanted)
            g_set_error(error, HL_ERROR, HL_ERROR_USAGE,
                        _("The option “%s” cannot be “%s”. It takes: %s."), key, value, wanted);
        if (wanted || objection) {
            hl_options_unref(changed);
            return NULL;
        }
        g_hash_table_insert(changed->values, g_strdup(option->key),
                            g_strdup(is_it ? value : hl_options_get_text(options, option->key)));
    }
    return changed;
}

HlOptions *hl_options_parse(const HlComponent *component, HlSnapshot *snapshot,
                            const char *const *settings, GError **error)
{
    HlOptions *options = hl_options_new(component);
    for (; options && settings && *settings; settings++) {
        g_autofree char *setting = g_utf8_make_valid(*settings, -1);
        g_auto(GStrv) pair = g_strsplit(setting, "=", 2);
        g_autoptr(HlOptions) before = options;
        options = hl_options_change(before, snapshot, pair[0] ? pair[0] : "",
                                    pair[0] && pair[1] ? pair[1] : "true", error);
    }
    return options;
}

bool hl_component_export(const HlComponent *exporter, HlSnapshot *snapshot,
                         const HlOptions *options, GOutputStream *stream, GCancellable *cancellable,
                         GError **error)
{
    HL_INSIDE(exporter->suspect);
    g_autoptr(HlOptions) values = options ? hl_options_ref(options) : hl_options_new(exporter);
    return exporter->exporter->write_with_options
               ? exporter->exporter->write_with_options(snapshot, values, stream, cancellable,
                                                        error)
               : exporter->exporter->write(snapshot, stream, cancellable, error);
}

HlFunctionId hl_options_get_function(const HlOptions *options)
{
    return options->function;
}

uint32_t hl_options_get_row_limit(const HlOptions *options)
{
    return options->row_limit ? options->row_limit : UINT32_MAX;
}

HlEventId hl_options_get_event(const HlOptions *options)
{
    return options->event;
}

HlMarkerId hl_options_get_marker(const HlOptions *options)
{
    return options->marker;
}

const char *hl_options_get_text(const HlOptions *options, const char *key)
{
    const char *value = g_hash_table_lookup(options->values, key);
    g_return_val_if_fail(value != NULL, "");
    return value;
}

bool hl_options_get_switch(const HlOptions *options, const char *key)
{
    return g_str_equal(hl_options_get_text(options, key), "true");
}

double hl_options_get_number(const HlOptions *options, const char *key)
{
    return g_ascii_strtod(hl_options_get_text(options, key), NULL);
}
