/* Stands between a view and its host: starts it, passes on changes and input, and keeps what it
 * says about itself. Hosts work in logical pixels and views in units, `zoom` apart. */
#include "table/table-private.h"
#include "view/view-private.h"

#include <glib/gi18n-lib.h>

/* --- Calls into the view --- */

void hl_view_enter(HlView *view)
{
    view->calls++;
}

/* A job's `done` may count on the view being up to date, so the pause waits for the last job. */
static bool is_resting(HlView *view)
{
    return view->paused && !hl_jobs_are_busy(view->jobs);
}

static void deliver(HlView *view)
{
    while (view->calls == 1 && view->started && view->pending && !is_resting(view)) {
        HlChanges changes = view->pending;
        view->pending = 0;
        HL_INSIDE(view->component->suspect);
        if (view->type->update)
            view->type->update(view->state, changes);
    }
}

void hl_view_leave(HlView *view)
{
    deliver(view);
    if (view->calls == 1 && view->is_restarting && view->started && !hl_view_is_busy(view)) {
        view->is_restarting = false;
        hl_view_scroll_to(view, view->wanted_scroll.position);
        hl_view_scroll_sideways_to(view, view->wanted_scroll.sideways_position);
        deliver(view);
    }
    if (--view->calls == 0 && view->notify)
        view->notify(view->notify_data);
}

static void tell(HlView *view, HlChanges changes)
{
    hl_view_enter(view);
    view->pending |= changes;
    hl_view_leave(view);
}

static void send_early_events(HlView *view)
{
    while (!view->is_restarting && view->calls == 0 && view->early_events->len > 0) {
        HlEvent event = g_array_index(view->early_events, HlEvent, 0);
        g_array_remove_index(view->early_events, 0);
        hl_view_send(view, &event);
    }
}

static void update_viewport(HlView *view);

static void on_analysis_changed(HlAnalysis *analysis, guint changes, void *data)
{
    HlView *view = data;
    if (view->is_outdated) {
        view->is_outdated = false;
        hl_view_take_later_profile(view);
        hl_view_update_chains(view, 0);
        update_viewport(view);
        return;
    }
    if ((view->component->view->flags & HL_VIEW_FOLLOWS_SELECTION) &&
        (changes & HL_CHANGE_SELECTION) && !(changes & HL_CHANGE_TREE) && !view->is_selecting) {
        hl_view_take_selection(view);
        changes |= HL_CHANGE_OPTIONS;
    }
    if (hl_view_update_chains(view, changes))
        changes |= HL_CHANGE_OPTIONS;
    if (changes || view->is_restarting)
        tell(view, changes);
    send_early_events(view);
}

static void on_job_finished(void *owner)
{
    tell(owner, 0);
    send_early_events(owner);
}

void hl_view_start_job(HlView *view, const HlJob *job, void *data)
{
    hl_jobs_start(view->jobs, job, view->state, data);
}

/* --- Life --- */

static void legend_entry_clear(void *data)
{
    g_free(((HlLegendEntry *)data)->label);
}

static void start_jobs(HlView *view)
{
    view->jobs = hl_jobs_new(on_job_finished, view);
    hl_jobs_set_suspect(view->jobs, view->component->suspect);
}

static void set_dragged(HlView *view, bool is_dragged)
{
    if (is_dragged != view->is_dragged)
        (is_dragged ? hl_analysis_hold : hl_analysis_release)(view->analysis);
    view->is_dragged = is_dragged;
}

static void stop(HlView *view)
{
    hl_jobs_close(view->jobs);
    if (view->started && view->type->destroy) {
        HL_INSIDE(view->component->suspect);
        view->type->destroy(view->state);
    }
    g_clear_pointer(&view->prepared, hl_preparation_free);
    view->is_drag_cut |= view->is_dragged;
    set_dragged(view, false);
    view->started = false;
    view->state = view;
}

/* A view's state is of one profile, so it gets a new one. What it saves while it is destroyed
 * reaches its successor, and no layout. */
static void on_advancing(HlView *view)
{
    if (view->started && !view->is_restarting)
        view->wanted_scroll =
            (HlScroll){view->viewport.scroll_y, .sideways_position = view->viewport.scroll_x};
    view->is_restarting |= view->started;
    view->is_outdated = true;
    char *lasting = g_strdup(view->saved_state);
    stop(view);
    g_autofree char *last_saved = view->saved_state;
    view->saved_state = lasting;
    if (g_strcmp0(last_saved, lasting) != 0) /* then it has started since the last was handed on */
        view->handed_state = g_steal_pointer(&last_saved);
    start_jobs(view);
    hl_view_set_message(view, NULL, NULL);
    hl_view_clear_legend(view);
}

bool hl_view_is_restarting(HlView *view)
{
    return view->is_restarting;
}

HlView *hl_view_new(const HlComponent *component, HlAnalysis *analysis, void (*notify)(void *data),
                    void *data)
{
    HlView *view = g_new0(HlView, 1);
    view->component = component;
    view->type = component->view->draw ? component->view : &hl_table_view_type;
    view->state = view;
    view->analysis = g_object_ref(analysis);
    view->options = hl_options_new(component);
    view->openings = hl_openings_new();
    view->early_events = g_array_new(FALSE, FALSE, sizeof(HlEvent));
    hl_view_take_selection(view);
    hl_view_update_chains(view, 0);
    start_jobs(view);
    view->notify = notify;
    view->notify_data = data;
    view->canvas = hl_canvas_new();
    view->legend_canvas = hl_canvas_new();
    view->zoom = view->device_scale = 1;
    view->viewport = (HlViewport){.size = sizeof(HlViewport), .scale = 1};
    view->legend = g_array_new(FALSE, FALSE, sizeof(HlLegendEntry));
    g_array_set_clear_func(view->legend, legend_entry_clear);
    g_signal_connect(analysis, "changed", G_CALLBACK(on_analysis_changed), view);
    g_signal_connect_swapped(analysis, "advancing", G_CALLBACK(on_advancing), view);
    return view;
}

void hl_view_free(HlView *view)
{
    g_signal_handlers_disconnect_by_data(view->analysis, view);
    stop(view);
    g_array_unref(view->legend);
    hl_canvas_free(view->canvas);
    hl_canvas_free(view->legend_canvas);
    hl_options_unref(view->options);
    g_object_unref(view->analysis);
    g_free(view->saved_state);
    g_free(view->status);
    g_free(view->message_title);
    g_free(view->message_advice);
    g_free(view->button_label);
    g_free((char *)view->button_request.text);
    g_free(view->sort_key);
    g_clear_pointer(&view->search, g_regex_unref);
    g_hash_table_unref(view->openings);
    g_array_unref(view->early_events);
    g_free(view->handed_state);
    g_free(view);
}

const HlComponent *hl_view_get_component(HlView *view)
{
    return view->component;
}

HlAnalysis *hl_view_get_analysis(HlView *view)
{
    return view->analysis;
}

HlSnapshot *hl_view_get_snapshot(HlView *view)
{
    return hl_analysis_get_snapshot(view->analysis);
}

const HlOptions *hl_view_get_options(HlView *view)
{
    return view->options;
}

bool hl_view_is_busy(HlView *view)
{
    return hl_jobs_are_busy(view->jobs) || hl_analysis_is_busy(view->analysis);
}

static void ask_for_events(HlView *view)
{
    const char *kind = g_hash_table_lookup(view->options->values, HL_EVENT_KIND_OPTION);
    if (((view->component->view->flags & HL_VIEW_WANTS_EVENTS) || (kind && *kind)) &&
        hl_profile_has_unread_events(hl_snapshot_get_profile(hl_view_get_snapshot(view))))
        hl_view_request(view, &(HlRequest){sizeof(HlRequest), HL_REQUEST_READ_EVENTS});
}

bool hl_view_set_option(HlView *view, const char *key, const char *value, GError **error)
{
    HlOptions *options =
        hl_options_change(view->options, hl_view_get_snapshot(view), key, value, error);
    if (!options)
        return false;
    hl_options_unref(view->options);
    view->options = options;
    tell(view, HL_CHANGE_OPTIONS);
    if (g_str_equal(key, HL_EVENT_KIND_OPTION) && *value)
        ask_for_events(view);
    return true;
}

/* --- Size and scrolling --- */

static void create(HlView *view)
{
    bool is_handed = view->handed_state != NULL;
    char *lasting = is_handed ? view->saved_state : NULL;
    if (is_handed)
        view->saved_state = g_steal_pointer(&view->handed_state);
    HL_INSIDE(view->component->suspect);
    if (view->type->create)
        view->state = view->type->create(view);
    if (is_handed) {
        g_free(view->saved_state);
        view->saved_state = lasting;
    }
    ask_for_events(view);
}

static void update_viewport(HlView *view)
{
    hl_view_enter(view);
    view->viewport.width = view->width / view->zoom;
    view->viewport.height = view->height / view->zoom;
    view->viewport.scale = view->device_scale * view->zoom;
    view->pending |= HL_CHANGE_VIEWPORT;
    hl_view_scroll_to(view, view->viewport.scroll_y);
    hl_view_scroll_sideways_to(view, view->viewport.scroll_x);
    bool waits = view->is_outdated || (view->is_restarting && view->paused);
    if (!view->started && !waits && view->width > 0 && view->height > 0) {
        view->started = true;
        view->pending = ~0;
        create(view);
    }
    hl_view_leave(view);
}

void hl_view_set_theme(HlView *view, const HlTheme *theme)
{
    hl_canvas_set_theme(view->canvas, theme);
    hl_canvas_set_theme(view->legend_canvas, theme);
    view->zoom = theme->font_scale > 0 ? theme->font_scale : 1;
    update_viewport(view);
}

GStrv hl_view_wrap_text(HlView *view, const char *text, HlTextStyle style, double width)
{
    return hl_canvas_wrap_text(view->canvas, text, style, width);
}

void hl_view_set_size(HlView *view, double width, double height, double device_scale)
{
    if (width == view->width && height == view->height && device_scale == view->device_scale)
        return;
    view->width = width;
    view->height = height;
    view->device_scale = device_scale;
    update_viewport(view);
}

void hl_view_set_focused(HlView *view, bool focused)
{
    view->viewport.focused = focused;
    tell(view, 0);
}

void hl_view_set_paused(HlView *view, bool paused)
{
    view->paused = paused;
    if (view->is_restarting && !view->started)
        update_viewport(view);
    tell(view, 0);
}

const HlViewport *hl_view_get_viewport(HlView *view)
{
    return &view->viewport;
}

void hl_view_set_content_height(HlView *view, double height, double header)
{
    view->content_height = height;
    view->header_height = header;
    hl_view_scroll_to(view, view->viewport.scroll_y);
}

/* `room` is how much of the content does not fit. */
static void scroll(HlView *view, double *position, double wanted, double room)
{
    double scale = view->viewport.scale;
    wanted = round(fmax(0, fmin(wanted, room)) * scale) / scale;
    if (wanted != *position)
        view->pending |= HL_CHANGE_VIEWPORT;
    *position = wanted;
}

void hl_view_scroll_to(HlView *view, double scroll_y)
{
    scroll(view, &view->viewport.scroll_y, scroll_y, view->content_height - view->viewport.height);
}

void hl_view_set_content_width(HlView *view, double width)
{
    view->content_width = width;
    hl_view_scroll_sideways_to(view, view->viewport.scroll_x);
}

void hl_view_scroll_sideways_to(HlView *view, double scroll_x)
{
    scroll(view, &view->viewport.scroll_x, scroll_x, view->content_width - view->viewport.width);
}

void hl_view_reveal(HlView *view, double y, double height)
{
    double lowest = fmax(view->viewport.scroll_y, y + height - view->viewport.height);
    hl_view_scroll_to(view, fmin(lowest, y - view->header_height));
}

HlScroll hl_view_get_scroll(HlView *view)
{
    return (HlScroll){view->viewport.scroll_y * view->zoom, view->content_height * view->zoom,
                      view->header_height * view->zoom, view->viewport.scroll_x * view->zoom,
                      view->content_width * view->zoom};
}

void hl_view_set_scroll(HlView *view, double position)
{
    view->wanted_scroll.position = position / view->zoom;
    hl_view_scroll_to(view, position / view->zoom);
    tell(view, 0);
}

void hl_view_set_sideways_scroll(HlView *view, double position)
{
    hl_view_scroll_sideways_to(view, position / view->zoom);
    tell(view, 0);
}

/* --- What the view says of itself --- */

static void set_text(char **field, const char *text)
{
    char *copy = text ? g_utf8_make_valid(text, -1) : NULL;
    g_free(*field);
    *field = copy;
}

bool hl_view_save_state(HlView *view, const char *state)
{
    bool is_valid = strlen(state) <= HL_MAX_STATE_BYTES && g_utf8_validate(state, -1, NULL);
    if (is_valid)
        set_text(&view->saved_state, state);
    return is_valid;
}

const char *hl_view_get_saved_state(HlView *view)
{
    return view->saved_state ? view->saved_state : "";
}

void hl_view_set_status(HlView *view, const char *status)
{
    set_text(&view->status, status);
}

const char *hl_view_get_status(HlView *view)
{
    return view->status;
}

void hl_view_set_message(HlView *view, const char *title, const char *advice)
{
    set_text(&view->message_title, title);
    set_text(&view->message_advice, advice);
    set_text(&view->button_label, NULL);
}

void hl_view_set_message_button(HlView *view, const char *label, const HlRequest *request)
{
    char *before = (char *)view->button_request.text;
    set_text(&view->button_label, label);
    hl_struct_copy(&view->button_request, sizeof view->button_request, request);
    view->button_request.text = g_strdup(view->button_request.text);
    g_free(before);
}

void hl_view_request(HlView *view, const HlRequest *request)
{
    HlRequest whole;
    hl_struct_copy(&whole, sizeof whole, request);
    g_signal_emit_by_name(view->analysis, "request", view, &whole);
}

void hl_view_clear_legend(HlView *view)
{
    g_array_set_size(view->legend, 0);
}

void hl_view_add_legend(HlView *view, const char *label, HlCategoryId category, HlBoxStyle style)
{
    HlLegendEntry entry = {g_utf8_make_valid(label, -1), category, style};
    g_array_append_val(view->legend, entry);
}

void hl_view_add_color_legend(HlView *view, const char *label, HlColorRole color)
{
    HlLegendEntry entry = {g_utf8_make_valid(label, -1), HL_NONE, .color = color};
    g_array_append_val(view->legend, entry);
}

/* --- Input --- */

static bool takes_input(HlView *view)
{
    return view->started && !view->paused && !view->message_title && !view->draw_status;
}

static HlHit in_pixels(HlView *view, HlHit hit)
{
    double zoom = view->zoom;
    hit.area = (HlRect){hit.area.x * zoom, hit.area.y * zoom, hit.area.width * zoom,
                        hit.area.height * zoom};
    return hit;
}

HlHit hl_view_hit_test(HlView *view, double x, double y)
{
    HL_INSIDE(view->component->suspect);
    HlHit hit = {.size = sizeof hit};
    if (takes_input(view) && view->type->hit_test)
        view->type->hit_test(view->state, x / view->zoom, y / view->zoom, &hit);
    else if (view->button_label && hl_rect_contains(view->button, x / view->zoom, y / view->zoom))
        hit.cursor = "pointer";
    return in_pixels(view, hit);
}

HlHit hl_view_get_focus(HlView *view)
{
    HL_INSIDE(view->component->suspect);
    HlHit hit = {.size = sizeof hit};
    HlFunctionId function = hl_analysis_get_selected_function(view->analysis);
    HlMarkerId marker = hl_analysis_get_selected_marker(view->analysis);
    if (!takes_input(view))
        return hit;
    if (view->type->get_focus)
        view->type->get_focus(view->state, &hit);
    else if (function != HL_NONE)
        hit.subject = (HlSubject){HL_SUBJECT_FUNCTION, function};
    else if (marker != HL_NONE)
        hit.subject = (HlSubject){HL_SUBJECT_MARKER, marker};
    return in_pixels(view, hit);
}

void hl_view_describe_message(HlView *view, GStrvBuilder *phrases)
{
    g_autofree char *button =
        view->button_label ? g_strdup_printf(_("Press Return for “%s”"), view->button_label) : NULL;
    const char *words[] = {view->message_title, view->message_advice, button};
    for (size_t i = 0; view->message_title && i < G_N_ELEMENTS(words); i++) {
        if (words[i])
            g_strv_builder_add(phrases, words[i]);
    }
}

void hl_analysis_select_subject(HlAnalysis *analysis, HlSubject subject)
{
    if (subject.kind == HL_SUBJECT_FUNCTION)
        hl_analysis_select_function(analysis, subject.id);
    else if (subject.kind == HL_SUBJECT_NODE)
        hl_analysis_select_node(analysis, subject.id);
    else if (subject.kind == HL_SUBJECT_MARKER)
        hl_analysis_select_marker(analysis, subject.id);
    else if (subject.kind == HL_SUBJECT_EVENT)
        hl_analysis_select_event(analysis, subject.id);
}

void hl_view_activate(HlView *view, const char *action)
{
    hl_view_enter(view);
    if (takes_input(view) && view->type->activate) {
        HL_INSIDE(view->component->suspect);
        if (g_str_equal(action, "zoom-fit"))
            hl_view_close_chains(view);
        view->type->activate(view->state, action);
    }
    hl_view_leave(view);
}

static bool run_key(HlView *view, const HlEvent *event)
{
    g_autoptr(GArray) actions = hl_view_type_list_actions(view->type);
    for (guint i = 0; i < actions->len && !(event->modifiers & HL_MODIFIER_CONTROL); i++) {
        const HlAction *action = &g_array_index(actions, HlAction, i);
        if (action->key == event->key) {
            hl_view_activate(view, action->id);
            return true;
        }
    }
    if (event->key != HL_KEY_PAGE_UP && event->key != HL_KEY_PAGE_DOWN)
        return false;
    double page = 0.9 * (view->viewport.height - view->header_height);
    hl_view_scroll_to(view,
                      view->viewport.scroll_y + (event->key == HL_KEY_PAGE_UP ? -page : page));
    return true;
}

bool hl_view_show_code(HlView *view, HlModifiers modifiers)
{
    if (hl_analysis_get_selected_function(view->analysis) == HL_NONE)
        return false;
    hl_view_request(view, &(HlRequest){sizeof(HlRequest), modifiers & HL_MODIFIER_CONTROL
                                                              ? HL_REQUEST_SHOW_CODE_APART
                                                              : HL_REQUEST_SHOW_CODE});
    return true;
}

static void turn_wheel(HlView *view, const HlEvent *event)
{
    HlEvent plain = *event;
    plain.modifiers &= view->content_width > view->viewport.width ? HL_MODIFIER_SHIFT : 0;
    HlGesture gesture = hl_event_get_gesture(&plain);
    hl_view_scroll_sideways_to(view, view->viewport.scroll_x + gesture.dx);
    hl_view_scroll_to(view, view->viewport.scroll_y + gesture.dy);
    view->wanted_scroll.position += gesture.dy;
}

static bool handle_by_default(HlView *view, const HlEvent *event)
{
    if (event->type == HL_EVENT_KEY && event->key == HL_KEY_RETURN)
        return run_key(view, event) || hl_view_show_code(view, event->modifiers);
    if (event->type == HL_EVENT_CLICK)
        hl_analysis_select_subject(view->analysis,
                                   hl_view_hit_test(view, event->x, event->y).subject);
    else if (event->type == HL_EVENT_SCROLL)
        turn_wheel(view, event);
    else
        return event->type == HL_EVENT_KEY && run_key(view, event);
    return true;
}

static bool offer_event(HlView *view, const HlEvent *event)
{
    HL_INSIDE(view->component->suspect);
    return view->type->event && view->type->event(view->state, event);
}

bool hl_view_send(HlView *view, const HlEvent *event)
{
    if ((event->type == HL_EVENT_MOTION || event->type == HL_EVENT_LEAVE) &&
        !(view->type->flags & HL_VIEW_WANTS_MOTION))
        return false;
    if (view->button_label &&
        (event->type == HL_EVENT_CLICK
             ? hl_rect_contains(view->button, event->x / view->zoom, event->y / view->zoom)
             : event->type == HL_EVENT_KEY && (event->key == HL_KEY_RETURN || event->key == ' '))) {
        hl_view_request(view, &view->button_request);
        return true;
    }
    /* The user still sees the last picture, and the view would not know what these are about. */
    if (view->is_restarting && view->started &&
        (event->type == HL_EVENT_CLICK ||
         (event->type == HL_EVENT_KEY && event->key >= HL_KEY_LEFT && !event->modifiers))) {
        g_array_append_vals(view->early_events, event, 1);
        return true;
    }
    /* A drag must end even if a message has covered the view since it began. */
    if (!takes_input(view) && !(view->started && event->type == HL_EVENT_DRAG_END))
        return false;
    bool continues_drag = event->type == HL_EVENT_DRAG || event->type == HL_EVENT_DRAG_END;
    view->is_drag_cut &= event->type != HL_EVENT_DRAG_BEGIN;
    if (continues_drag && view->is_drag_cut)
        return false;
    if (event->type == HL_EVENT_DRAG_BEGIN || event->type == HL_EVENT_DRAG_END)
        set_dragged(view, event->type == HL_EVENT_DRAG_BEGIN);
    HlEvent in_units = *event;
    in_units.size = sizeof in_units;
    in_units.x /= view->zoom;
    in_units.y /= view->zoom;
    if (event->type != HL_EVENT_SCROLL) {
        in_units.dx /= view->zoom;
        in_units.dy /= view->zoom;
    }
    hl_view_enter(view);
    view->event = event;
    bool used = offer_event(view, &in_units) || handle_by_default(view, event);
    view->event = NULL;
    hl_view_leave(view);
    return used;
}
