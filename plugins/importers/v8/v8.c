/* Reads the .cpuprofile files of V8, as Node, Deno and Chrome write them: the Profile type of the
 * DevTools protocol. It is a tree of nodes, the node of each sample, and the microseconds before
 * each. */
#include <glib/gi18n-lib.h>
#include <hotloupe/hotloupe.h>
#include <math.h>

#define MAX_MICROSECONDS 1e15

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

typedef struct {
    HlBuilder *builder;
    HlJson *json;
    GArray *nodes;   /* Node */
    GArray *links;   /* Link */
    GArray *samples; /* double: a node's id */
    GArray *deltas;  /* double */
    bool has_call_frames;
} Reader;

static HlProbeScore probe(const uint8_t *head, size_t length)
{
    g_auto(GStrv) keys = hl_json_list_keys(head, length);
    if (!keys)
        return HL_PROBE_NO;
    return g_strv_contains((const char *const *)keys, "nodes") ? HL_PROBE_LIKELY
                                                               : HL_PROBE_POSSIBLE;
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

static HlFrameId read_call_frame(Reader *reader)
{
    g_autoptr(GString) name = g_string_new(NULL);
    g_autoptr(GString) url = g_string_new(NULL);
    int64_t line = -1; /* from 0 */
    bool is_object = hl_json_enter_object(reader->json);
    for (const char *key; is_object && (key = hl_json_next_key(reader->json));) {
        if (g_str_equal(key, "functionName"))
            g_string_assign(name, hl_json_read_text(reader->json));
        else if (g_str_equal(key, "url"))
            g_string_assign(url, hl_json_read_text(reader->json));
        else if (g_str_equal(key, "lineNumber"))
            line = hl_json_read_integer(reader->json, -1);
    }
    reader->has_call_frames |= is_object;
    return make_frame(reader->builder, name->str, url->str, line);
}

/* A node names its children or, in a trace's chunks, its parent. Its own id may come last. */
static void read_node(Reader *reader)
{
    HlJson *json = reader->json;
    Node node = {.id = -1, .frame = HL_NONE};
    int64_t parent = -1;
    guint first_link = reader->links->len;
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "id")) {
            node.id = hl_json_read_integer(json, -1);
        } else if (g_str_equal(key, "parent")) {
            parent = hl_json_read_integer(json, -1);
        } else if (g_str_equal(key, "callFrame")) {
            node.frame = read_call_frame(reader);
        } else if (g_str_equal(key, "children") && hl_json_enter_array(json)) {
            while (hl_json_next_item(json))
                g_array_append_vals(reader->links, &(Link){hl_json_read_integer(json, -1)}, 1);
        }
    }
    for (guint i = first_link; i < reader->links->len; i++)
        g_array_index(reader->links, Link, i).parent = node.id;
    if (parent >= 0)
        g_array_append_vals(reader->links, &(Link){node.id, parent}, 1);
    g_array_append_val(reader->nodes, node);
}

static void read_members(Reader *reader)
{
    HlJson *json = reader->json;
    for (const char *key; (key = hl_json_next_key(json));) {
        if (g_str_equal(key, "samples")) {
            hl_json_append_numbers(json, reader->samples);
        } else if (g_str_equal(key, "timeDeltas")) {
            hl_json_append_numbers(json, reader->deltas);
        } else if (g_str_equal(key, "nodes") && hl_json_enter_array(json)) {
            while (hl_json_next_item(json)) {
                if (hl_json_enter_object(json))
                    read_node(reader);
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

static bool make_stack(Reader *reader, int64_t id, HlStackHandle *stack, GError **error)
{
    g_autoptr(GPtrArray) path = g_ptr_array_new();
    *stack = HL_NONE;
    for (const Link *link = &(Link){.parent = id}; link; link = find(reader->links, link->parent)) {
        Node *node = find(reader->nodes, link->parent);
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
        node->stack = *stack = hl_builder_add_stack(reader->builder, *stack, &node->frame,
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
static void add_samples(HlBuilder *builder, GArray *array)
{
    HlProcessId process = hl_builder_add_process(builder, -1, HL_TIME_MIN);
    HlThreadId thread = hl_builder_add_thread(builder, process, -1, HL_TIME_MIN);
    HlMetricId metric = hl_builder_add_metric(builder, "wall", HL_UNIT_NANOSECONDS, false);
    hl_builder_name_thread(builder, thread, "JavaScript");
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

static bool build(Reader *reader, GError **error)
{
    if (reader->samples->len != reader->deltas->len)
        return fail(error, _("Its “samples” and “timeDeltas” differ in length."));
    g_array_sort(reader->nodes, compare_first_members);
    g_array_sort(reader->links, compare_first_members);
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(Sample));
    double time_us = 0;
    for (guint i = 0; i < reader->samples->len; i++) {
        double id = g_array_index(reader->samples, double, i);
        time_us += g_array_index(reader->deltas, double, i); /* which may be negative */
        if (!(fabs(time_us) < MAX_MICROSECONDS))
            return fail(error, _("It holds an impossible time stamp."));
        Sample sample = {llround(time_us * 1000)};
        if (!make_stack(reader, fabs(id) < 0x1p53 ? (int64_t)id : INT64_MIN, &sample.stack, error))
            return false;
        g_array_append_val(samples, sample);
    }
    add_samples(reader->builder, samples);
    return true;
}

static bool read_profile(HlSource *source, HlBuilder *builder, GError **error)
{
    g_autoptr(HlJson) json = hl_json_new(source, 0, UINT64_MAX);
    g_autoptr(GArray) nodes = g_array_new(FALSE, FALSE, sizeof(Node));
    g_autoptr(GArray) links = g_array_new(FALSE, FALSE, sizeof(Link));
    g_autoptr(GArray) samples = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) deltas = g_array_new(FALSE, FALSE, sizeof(double));
    Reader reader = {builder, json, nodes, links, samples, deltas};
    if (hl_json_enter_object(json))
        read_members(&reader);
    if (!hl_json_finish(json, error))
        return false;
    if (!reader.has_call_frames) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT, _("It is no V8 profile."));
        return false;
    }
    return build(&reader, error);
}

static const HlImporter importer = {
    .size = sizeof importer,
    .id = "v8",
    .name = N_("V8 CPU profile"),
    .patterns = (const char *const[]){"*.cpuprofile", NULL},
    .probe = probe,
    .read = read_profile,
};

static const HlPlugin plugin = {
    .size = sizeof plugin,
    .abi_version = HL_ABI_VERSION,
    .id = "v8",
    .name = N_("V8 CPU profile"),
    .version = HL_VERSION,
    .gettext_domain = GETTEXT_PACKAGE,
    .importers = (const HlImporter *const[]){&importer, NULL},
};

HL_DEFINE_PLUGIN(plugin)
