/* See cpu-profile.h. */
#include "cpu-profile.h"

#include <glib/gi18n-lib.h>
#include <math.h>

typedef struct {
    int64_t id;
    HlFrameId frame; /* HL_NONE for "(root)" */
    HlStackHandle stack;
    enum {
        UNSEEN,
        ON_PATH,
        STACKED
    } state;
} Node;

typedef struct {
    int64_t child;
    int64_t parent;
} Link;

V8Profile *v8_profile_new(HlBuilder *builder)
{
    V8Profile profile = {
        builder, g_array_new(FALSE, FALSE, sizeof(Node)), g_array_new(FALSE, FALSE, sizeof(Link)),
        g_array_new(FALSE, FALSE, sizeof(double)), g_array_new(FALSE, FALSE, sizeof(double))};
    return g_memdup2(&profile, sizeof profile);
}

void v8_profile_free(V8Profile *profile)
{
    g_array_unref(profile->nodes);
    g_array_unref(profile->links);
    g_array_unref(profile->samples);
    g_array_unref(profile->deltas);
    g_free(profile);
}

void v8_profile_append(V8Profile *profile, const V8Profile *chunk)
{
    g_array_append_vals(profile->nodes, chunk->nodes->data, chunk->nodes->len);
    g_array_append_vals(profile->links, chunk->links->data, chunk->links->len);
    g_array_append_vals(profile->samples, chunk->samples->data, chunk->samples->len);
    g_array_append_vals(profile->deltas, chunk->deltas->data, chunk->deltas->len);
}

void v8_profile_add_node(V8Profile *profile, int64_t id, int64_t parent, HlFrameId frame)
{
    if (parent >= 0)
        g_array_append_vals(profile->links, &(Link){id, parent}, 1);
    g_array_append_vals(profile->nodes, &(Node){id, frame}, 1);
}

/* --- Parsing --- */

static HlFrameId make_frame(HlBuilder *builder, const char *name, const char *url, int64_t line)
{
    HlFrame frame = {.size = sizeof frame, .module = HL_NONE, .name = name};
    g_autofree char *path = g_filename_from_uri(url, NULL, NULL);
    g_autofree char *anonymous = NULL;
    if (*url) {
        frame.file = path ? path : url;
        frame.line = line >= 0 && line < INT32_MAX ? (uint32_t)line + 1 : 0;
        frame.module = hl_builder_add_module(
            builder,
            &(HlModule){.size = sizeof(HlModule),
                        .path = frame.file,
                        .kind = HL_MODULE_JIT,
                        .category = g_str_has_prefix(url, "node:")  ? HL_CATEGORY_SYSTEM
                                    : strstr(url, "/node_modules/") ? HL_CATEGORY_LIBRARY
                                                                    : HL_CATEGORY_APPLICATION});
    } else if (g_str_equal(name, "(root)")) {
        return HL_NONE;
    } else {
        frame.category = g_str_equal(name, "(garbage collector)") ? HL_CATEGORY_GC
                         : g_str_equal(name, "(idle)")            ? HL_CATEGORY_SYSTEM
                                                                  : HL_CATEGORY_RUNTIME;
    }
    if (!*name) {
        anonymous =
            frame.line ? g_strdup_printf("(anonymous:%u)", frame.line) : g_strdup("(anonymous)");
        frame.name = anonymous;
    }
    return hl_builder_add_frame(builder, &frame);
}

static HlFrameId read_call_frame(V8Profile *profile, HlJson *json)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) url = g_string_new(NULL);
    int64_t line = -1; /* from 0 */
    bool is_object = hl_json_enter_object(json);
    for (const char *key; is_object && (key = hl_json_next_key(json));) {
        if (hl_json_peek(json) == HL_JSON_NULL)
            continue;
        if (g_str_equal(key, "functionName"))
            g_string_assign(name, hl_json_read_text(json));
        else if (g_str_equal(key, "url"))
            g_string_assign(url, hl_json_read_text(json));
        else if (g_str_equal(key, "lineNumber"))
            line = hl_json_read_integer(json, -1);
    }
    profile->has_call_frames |= is_object;
    return make_frame(profile->builder, name->str, url->str, line);
}

/* A node names its children or, in a trace's chunks, its parent. Its own id may come last. */
static void read_node(V8Profile *profile, HlJson *json)
{
    Node node = {.id = -1, .frame = HL_NONE};
    int64_t parent = -1;
    guint first_link = profile->links->len;
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "id")) {
            node.id = hl_json_read_integer(json, -1);
        } else if (g_str_equal(key, "parent")) {
            parent = hl_json_read_integer(json, -1);
        } else if (g_str_equal(key, "callFrame")) {
            node.frame = read_call_frame(profile, json);
        } else if (g_str_equal(key, "children") && hl_json_enter_array(json)) {
            while (hl_json_next_item(json))
                g_array_append_vals(profile->links, &(Link){hl_json_read_integer(json, -1)}, 1);
        }
    }
    for (guint i = first_link; i < profile->links->len; i++)
        g_array_index(profile->links, Link, i).parent = node.id;
    v8_profile_add_node(profile, node.id, parent, node.frame);
}

void v8_profile_read(V8Profile *profile, HlJson *json)
{
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "samples")) {
            hl_json_append_numbers(json, profile->samples);
        } else if (g_str_equal(key, "startTime")) {
            profile->start_us = hl_json_read_number(json);
        } else if (g_str_equal(key, "timeDeltas")) {
            hl_json_append_numbers(json, profile->deltas);
        } else if (g_str_equal(key, "nodes") && hl_json_enter_array(json)) {
            while (hl_json_next_item(json)) {
                if (hl_json_enter_object(json))
                    read_node(profile, json);
            }
        }
    }
}

/* --- Stacks and samples --- */

/* For nodes by their id, links by their child, and samples by their time. */
static int compare_first_members(const void *left, const void *right)
{
    int64_t a = *(const int64_t *)left;
    int64_t b = *(const int64_t *)right;
    return (a > b) - (a < b);
}

static void *find(GArray *array, int64_t id)
{
    guint index = 0;
    if (!g_array_binary_search(array, &id, compare_first_members, &index))
        return NULL;
    return array->data + (size_t)index * g_array_get_element_size(array);
}

static bool fail(GError **error, const char *cause)
{
    g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, cause);
    return false;
}

bool v8_profile_make_stack(V8Profile *profile, int64_t id, HlStackHandle *stack, GError **error)
{
    if (!profile->is_sorted) {
        g_array_sort(profile->nodes, compare_first_members);
        g_array_sort(profile->links, compare_first_members);
        profile->is_sorted = true;
    }
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    *stack = HL_NONE;
    for (const Link *link = &(Link){.parent = id}; link;
         link = find(profile->links, link->parent)) {
        Node *node = find(profile->nodes, link->parent);
        if (!node && profile->may_lack_nodes) {
            HlFrameId cut = hl_builder_add_cut_frame(profile->builder);
            *stack = hl_builder_add_stack(profile->builder, HL_NONE, &cut, 1, HL_ROOT_FIRST);
            break;
        }
        if (!node)
            return fail(error, _("It refers to a node that it does not hold."));
        if (node->state == ON_PATH)
            return fail(error, _("One of its nodes is its own ancestor."));
        if (node->state == STACKED) {
            *stack = node->stack;
            break;
        }
        node->state = ON_PATH;
        g_ptr_array_add(path, node);
    }
    for (guint i = path->len; i-- > 0;) {
        Node *node = path->pdata[i];
        node->stack = *stack = hl_builder_add_stack(profile->builder, *stack, &node->frame,
                                                    node->frame != HL_NONE, HL_ROOT_FIRST);
        node->state = STACKED;
    }
    return true;
}

typedef struct {
    int64_t time_ns;
    HlStackHandle stack;
} Sample;

/* As in Chrome's own tools, a sample lasts until the next, and the last for the average. */
static void add_samples(HlBuilder *builder, HlMetricId metric, HlThreadId thread, GArray *array)
{
    g_array_sort(array, compare_first_members);
    const Sample *samples = (const void *)array->data;
    for (guint i = 0; i < array->len; i++) {
        int64_t length = i + 1 < array->len ? samples[i + 1].time_ns - samples[i].time_ns
                         : i > 0            ? (samples[i].time_ns - samples[0].time_ns) / i
                                            : G_TIME_SPAN_MILLISECOND * 1000;
        hl_builder_include_time(builder, samples[i].time_ns);
        hl_builder_add_sample(builder, metric, samples[i].time_ns + length, thread, HL_CPU_UNKNOWN,
                              samples[i].stack, length);
    }
}

bool v8_profile_add_samples(V8Profile *profile, HlMetricId metric, HlThreadId thread,
                            GError **error)
{
    if (profile->samples->len != profile->deltas->len)
        return fail(error, _("Its “samples” and “timeDeltas” differ in length."));
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    double time_us = profile->start_us;
    for (guint i = 0; i < profile->samples->len; i++) {
        double id = g_array_index(profile->samples, double, i);
        time_us += g_array_index(profile->deltas, double, i); /* which may be negative */
        if (!(fabs(time_us) < V8_MAX_MICROSECONDS))
            return fail(error, _("It holds an impossible time stamp."));
        Sample sample = {llround(time_us * 1000)};
        if (!v8_profile_make_stack(profile, fabs(id) < 0x1p53 ? (int64_t)id : INT64_MIN,
                                   &sample.stack, error))
            return false;
        g_array_append_val(samples, sample);
    }
    add_samples(profile->builder, metric, thread, samples);
    return true;
}
