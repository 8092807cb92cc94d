/* Reads a V8 profile: see cpu-profile.h.
 *
 * In the older form the tree hangs from "head", with each node inside its parent and the members of
 * its call frame among its own. There, positions count from 1 and the bounds are in seconds. */
#include "cpu-profile.h"

#include <math.h>

/* A node while its members are read. */
typedef struct {
    V8Node node;
    int64_t parent;
    char *name; /* or NULL, as is the next */
    char *url;
    int64_t line;
    int64_t column;
    guint first_child;
    bool is_in_children;
} Draft;

static GArray *new_numbers(void)
{
    return g_array_new(FALSE, TRUE, sizeof(double));
}

static void clear_node(void *node)
{
    g_clear_pointer(&((V8Node *)node)->ticks, g_array_unref);
}

V8Profile *v8_profile_new(V8Frames *frames)
{
    V8Profile profile = {.frames = frames,
                         .nodes = g_array_new(FALSE, FALSE, sizeof(V8Node)),
                         .links = g_array_new(FALSE, FALSE, sizeof(V8Link)),
                         .samples = new_numbers(),
                         .deltas = new_numbers(),
                         .timestamps = new_numbers(),
                         .lines = new_numbers()};
    g_array_set_clear_func(profile.nodes, clear_node);
    return g_memdup2(&profile, sizeof profile);
}

void v8_profile_free(V8Profile *profile)
{
    GArray *arrays[] = {profile->nodes,  profile->links,      profile->samples,
                        profile->deltas, profile->timestamps, profile->lines};
    for (size_t i = 0; i < G_N_ELEMENTS(arrays); i++)
        g_array_unref(arrays[i]);
    g_free(profile);
}

static void append(GArray *array, const GArray *more)
{
    g_array_append_vals(array, more->data, more->len);
}

void v8_profile_append(V8Profile *profile, V8Profile *chunk)
{
    gsize n_nodes = 0;
    g_autofree V8Node *nodes = g_array_steal(chunk->nodes, &n_nodes);
    g_array_append_vals(profile->nodes, nodes, (guint)n_nodes);
    if (chunk->lines->len > 0 && chunk->lines->len == chunk->samples->len)
        append(g_array_set_size(profile->lines, profile->samples->len), chunk->lines);
    append(profile->links, chunk->links);
    append(profile->samples, chunk->samples);
    append(profile->deltas, chunk->deltas);
    append(profile->timestamps, chunk->timestamps);
    profile->end_us = fmax(profile->end_us, chunk->end_us);
}

void v8_profile_add_node(V8Profile *profile, int64_t id, int64_t parent, HlFrameId frame)
{
    if (parent >= 0)
        g_array_append_vals(profile->links, &(V8Link){id, parent}, 1);
    g_array_append_vals(profile->nodes, &(V8Node){id, frame}, 1);
}

static void read_text(HlJson *json, char **text)
{
    g_free(*text);
    *text = g_strdup(hl_json_read_text(json));
}

/* The file's first line and column have the number `first`. */
static int64_t read_position(HlJson *json, int first)
{
    int64_t number = hl_json_read_integer(json, -1);
    return number < INT32_MAX ? number + (1 - first) : 0;
}

static void read_function_member(HlJson *json, const char *key, Draft *draft, int first)
{
    if (hl_json_peek(json) == HL_JSON_NULL)
        return;
    if (g_str_equal(key, "functionName"))
        read_text(json, &draft->name);
    else if (g_str_equal(key, "url"))
        read_text(json, &draft->url);
    else if (g_str_equal(key, "lineNumber"))
        draft->line = read_position(json, first);
    else if (g_str_equal(key, "columnNumber"))
        draft->column = read_position(json, first);
}

static uint32_t read_count(HlJson *json)
{
    int64_t count = hl_json_read_integer(json, 0);
    return (uint32_t)CLAMP(count, 0, UINT32_MAX);
}

/* Until the node is whole, each has its line in place of its frame. */
static void read_ticks(HlJson *json, V8Node *node)
{
    clear_node(node);
    node->ticks = g_array_new(FALSE, FALSE, sizeof(V8Ticks));
    double sum = 0;
    while (hl_json_next_item(json)) {
        uint32_t line = 0;
        bool is_object = hl_json_enter_object(json);
        for (const char *key; is_object && (key = hl_json_next_key(json));) {
            if (g_str_equal(key, "line"))
                line = read_count(json);
            else if (g_str_equal(key, "ticks") || g_str_equal(key, "hitCount"))
                sum += read_count(json);
        }
        g_array_append_vals(node->ticks, &(V8Ticks){sum, line, HL_NONE}, 1);
    }
}

static void read_member(V8Profile *profile, HlJson *json, const char *key, Draft *draft)
{
    if (g_str_equal(key, "id")) {
        draft->node.id = hl_json_read_integer(json, -1);
    } else if (g_str_equal(key, "parent")) {
        draft->parent = hl_json_read_integer(json, -1);
    } else if (g_str_equal(key, "hitCount")) {
        draft->node.n_hits = read_count(json);
    } else if (g_str_equal(key, "selfSize")) {
        draft->node.bytes = hl_json_read_number(json);
        profile->is_heap = true;
    } else if (g_str_equal(key, "children")) {
        draft->is_in_children = hl_json_enter_array(json);
    } else if (g_str_equal(key, "positionTicks") || g_str_equal(key, "lineTicks")) {
        if (hl_json_enter_array(json))
            read_ticks(json, &draft->node);
    } else if (!g_str_equal(key, "callFrame")) {
        read_function_member(json, key, draft, 1);
    } else if (hl_json_enter_object(json)) {
        profile->has_call_frames = true;
        while ((key = hl_json_next_key(json)))
            read_function_member(json, key, draft, 0);
    }
}

/* Takes the last of `children` that are its own, and adds its id in their place. */
static void add_draft(V8Profile *profile, Draft *draft, GArray *children)
{
    V8Node *node = &draft->node;
    if (node->id < 0) /* nothing can refer to it */
        node->id = -2 - (int64_t)profile->nodes->len;
    profile->has_call_frames |= draft->name != NULL;
    node->frame = v8_frames_add_function(profile->frames, draft->name ? draft->name : "",
                                         draft->url ? draft->url : "", draft->line, draft->column);
    for (guint i = 0; node->ticks && i < node->ticks->len; i++) {
        V8Ticks *ticks = &g_array_index(node->ticks, V8Ticks, i);
        ticks->frame = v8_frames_add_line(profile->frames, node->frame, ticks->frame);
    }
    v8_profile_add_node(profile, node->id, draft->parent, node->frame);
    g_array_index(profile->nodes, V8Node, profile->nodes->len - 1) = *node;
    for (guint i = draft->first_child; i < children->len; i++)
        g_array_append_vals(profile->links,
                            &(V8Link){g_array_index(children, int64_t, i), node->id}, 1);
    g_array_append_val(g_array_set_size(children, draft->first_child), node->id);
    g_free(draft->name);
    g_free(draft->url);
}

/* Reads a node that has been entered, with those inside it. It names its children or, in a trace's
 * chunks, its parent. Its own id may come last. */
static void read_node(V8Profile *profile, HlJson *json)
{
    g_autoptr(GArray) drafts = g_array_new(FALSE, FALSE, sizeof(Draft));
    g_autoptr(GArray) children = g_array_new(FALSE, FALSE, sizeof(int64_t));
    g_array_append_vals(drafts, &(Draft){.node.id = -1, .parent = -1}, 1);
    while (drafts->len > 0) {
        Draft *draft = &g_array_index(drafts, Draft, drafts->len - 1);
        draft->is_in_children = draft->is_in_children && hl_json_next_item(json);
        const char *key = draft->is_in_children ? NULL : hl_json_next_key(json);
        if (key) {
            read_member(profile, json, key, draft);
        } else if (!draft->is_in_children) {
            add_draft(profile, draft, children);
            g_array_set_size(drafts, drafts->len - 1);
        } else if (hl_json_peek(json) == HL_JSON_OBJECT && hl_json_enter_object(json)) {
            Draft child = {.node.id = -1, .parent = -1, .first_child = children->len};
            g_array_append_val(drafts, child);
        } else {
            g_array_append_vals(children, &(int64_t){hl_json_read_integer(json, -1)}, 1);
        }
    }
}

void v8_profile_read(V8Profile *profile, HlJson *json)
{
    bool has_head = false;
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "samples")) {
            hl_json_append_numbers(json, profile->samples);
        } else if (g_str_equal(key, "startTime")) {
            profile->start_us = hl_json_read_number(json);
        } else if (g_str_equal(key, "endTime")) {
            profile->end_us = hl_json_read_number(json);
        } else if (g_str_equal(key, "timeDeltas") && profile->deltas->len == 0) {
            hl_json_append_numbers(json, profile->deltas);
        } else if (g_str_equal(key, "timestamps")) {
            hl_json_append_numbers(json, profile->timestamps);
        } else if (g_str_equal(key, "head") && profile->nodes->len == 0) {
            has_head = hl_json_enter_object(json);
            if (has_head)
                read_node(profile, json);
        } else if (g_str_equal(key, "nodes") && !has_head && hl_json_enter_array(json)) {
            while (hl_json_next_item(json)) {
                if (hl_json_enter_object(json))
                    read_node(profile, json);
            }
        }
    }
    profile->start_us *= has_head ? G_USEC_PER_SEC : 1;
    profile->end_us *= has_head ? G_USEC_PER_SEC : 1;
}
