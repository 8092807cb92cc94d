/* Keeps a view's options in step with the selection and its chains, and spells them as flags. */
#include "query/chains.h"
#include "view/view-private.h"

/* The view's options from now on, which no job has yet. */
static HlOptions *renew_options(HlView *view)
{
    g_autoptr(HlOptions) before = view->options;
    return view->options = hl_options_copy(before);
}

static HlOptions *copy_selection(HlView *view)
{
    HlNodeId node = hl_analysis_get_selected_node(view->analysis);
    HlOptions *options = renew_options(view);
    g_clear_pointer(&options->path, g_array_unref);
    options->function = options->revealed = hl_analysis_get_selected_function(view->analysis);
    options->path =
        node == HL_NONE ? NULL : hl_snapshot_list_path(hl_view_get_snapshot(view), node);
    options->scope = hl_analysis_get_code_scope(view->analysis);
    options->marker = hl_analysis_get_selected_marker(view->analysis);
    options->event = hl_analysis_get_selected_event(view->analysis);
    return options;
}

void hl_view_take_later_profile(HlView *view)
{
    HlOptions *options = copy_selection(view);
    uint32_t n_lasting = hl_analysis_count_lasting_functions(view->analysis);
    g_autoptr(GArray) before = options->opened;
    options->opened = before ? g_array_new(FALSE, FALSE, sizeof(HlFunctionId)) : NULL;
    for (guint i = 0; before && i < before->len; i++) {
        if (g_array_index(before, HlFunctionId, i) < n_lasting)
            g_array_append_val(options->opened, g_array_index(before, HlFunctionId, i));
    }
}

void hl_view_take_selection(HlView *view)
{
    HlOptions *options = copy_selection(view);
    g_clear_pointer(&options->opened, g_array_unref);
    g_hash_table_remove_all(view->openings);
    if (!view->component->view->draw)
        hl_view_scroll_to(view, 0);
}

void hl_view_choose_event_kind(HlView *view, HlEventKindId kind)
{
    const HlEventLog *log =
        hl_profile_get_events(hl_snapshot_get_profile(hl_view_get_snapshot(view)));
    g_autofree char *name = hl_event_log_dup_kind_name(log, kind);
    if (hl_view_set_option(view, HL_EVENT_KIND_OPTION, name, NULL))
        hl_view_set_option(view, "summary", "false", NULL);
    hl_view_scroll_to(view, 0);
}

/* --- Chains --- */

static void keep_open(HlOptions *options, const HlFunctionId *functions, guint count)
{
    g_autoptr(GArray) before = options->opened;
    options->opened = before ? g_array_copy(before) : g_array_new(FALSE, FALSE, sizeof *functions);
    g_array_append_vals(options->opened, functions, count);
}

void hl_view_open_chain(HlView *view, const GArray *functions)
{
    keep_open(renew_options(view), (const void *)functions->data, functions->len);
    view->pending |= HL_CHANGE_OPTIONS;
}

void hl_view_close_chains(HlView *view)
{
    if (!view->options->opened)
        return;
    HlOptions *options = renew_options(view);
    g_clear_pointer(&options->opened, g_array_unref);
    view->pending |= HL_CHANGE_OPTIONS;
}

/* What the user clicks is in sight already, and nothing may move under the pointer. What they walk
 * to with the keys stays open behind them. */
static bool reveal_selection(HlView *view)
{
    const HlSnapshot *snapshot = hl_view_get_snapshot(view);
    HlFunctionId function = hl_analysis_get_selected_function(view->analysis);
    if (function != HL_NONE &&
        !hl_function_is_of_chains(hl_snapshot_get_function(snapshot, function)))
        function = HL_NONE;
    if (function == view->options->revealed || (view->event && view->event->type == HL_EVENT_CLICK))
        return false;
    HlOptions *options = renew_options(view);
    if (view->event && options->revealed != HL_NONE)
        keep_open(options, &options->revealed, 1);
    options->revealed = function;
    return true;
}

bool hl_view_update_chains(HlView *view, HlChanges changes)
{
    GRegex *search = hl_snapshot_get_query(hl_view_get_snapshot(view))->search;
    bool is_new_search = search != view->search;
    g_clear_pointer(&view->search, g_regex_unref);
    view->search = search ? g_regex_ref(search) : NULL;
    if (!hl_options_allow_chains(view->options))
        return false;
    return ((changes & HL_CHANGE_SELECTION) && reveal_selection(view)) || is_new_search;
}

/* --- Flags --- */

void hl_view_list_arguments(HlView *view, GStrvBuilder *arguments)
{
    g_autoptr(GArray) declared = hl_component_list_options(view->component);
    for (guint i = 0; i < declared->len; i++) {
        const HlOption *option = &g_array_index(declared, HlOption, i);
        const char *value = hl_options_get_text(view->options, option->key);
        bool is_switch = option->type == HL_OPTION_SWITCH;
        g_autofree char *flag = g_strconcat("--", option->key, is_switch ? NULL : "=", value, NULL);
        if (is_switch ? g_str_equal(value, "true")
                      : !g_str_equal(value, hl_option_get_initial(option)))
            g_strv_builder_add(arguments, flag);
    }
    HlFunctionId function = view->options->function;
    if ((view->component->view->flags & HL_VIEW_FOLLOWS_SELECTION) && function != HL_NONE) {
        g_autofree char *name = hl_snapshot_dup_unique_name(hl_view_get_snapshot(view), function);
        g_strv_builder_add_many(arguments, "--function", name, NULL);
    }
}
