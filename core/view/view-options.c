/* Keeps a view's options in step with the selection, and spells them as flags. */
#include "view/view-private.h"

void hl_view_take_selection(HlView *view)
{
    HlNodeId node = hl_analysis_get_selected_node(view->analysis);
    HlOptions *options = g_atomic_rc_box_new(HlOptions);
    *options = (HlOptions){
        view->component,
        g_hash_table_ref(view->options->values),
        hl_analysis_get_selected_function(view->analysis),
        node == HL_NONE ? NULL : hl_snapshot_list_path(hl_view_get_snapshot(view), node),
        hl_analysis_get_code_scope(view->analysis),
        hl_analysis_get_selected_marker(view->analysis)};
    hl_options_unref(view->options);
    view->options = options;
    g_hash_table_remove_all(view->openings);
    if (!view->component->view->draw)
        hl_view_scroll_to(view, 0);
}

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
