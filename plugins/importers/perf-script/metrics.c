/* See metrics.h. The first metric is the default where there is no CPU time. So the sums over the
 * cores of a hybrid CPU come first, and time off the CPU comes last. */
#include "metrics.h"

#include "syntax.h"

/* The name may go on with modifiers or terms: "cpu-clock:u", "task-clock/freq=99/". */
static bool is_named(const ScriptEvent *event, const char *name)
{
    return text_equals((Text){event->name, strcspn(event->name, ":/")}, name);
}

/* What follows the kind of core in "cpu_atom/cycles/u" or "armv8_cortex_a53/cycles/"; or NULL. */
static const char *skip_core(const ScriptEvent *event)
{
    static const char *const prefixes[] = {"cpu_", "armv7_", "armv8_", "armv9_", "apple_"};
    const char *slash = strchr(event->name, '/');
    for (size_t i = 0; slash && i < G_N_ELEMENTS(prefixes); i++) {
        if (g_str_has_prefix(event->name, prefixes[i]))
            return slash + 1;
    }
    return NULL;
}

/* From "cycles/u", "cycles:u/" or "cycles,period=9/u" to "cycles", or with modifiers "cycles:u".
 * A raw event, such as "event=0x3c,umask=0/", has only its terms for a name. */
static char *name_sum(const char *rest, bool with_modifiers)
{
    size_t length = strcspn(rest, ",:/=");
    if (rest[length] == '=')
        length = strcspn(rest, ":/");
    GString *name = g_string_new_len(rest, (gssize)length);
    for (const char *at = rest + strcspn(rest, ":/"); with_modifiers && *at; at++) {
        if (*at != ':' && *at != '/')
            g_string_append_c(g_string_append(name, name->len == length ? ":" : ""), *at);
    }
    return g_string_free(name, FALSE);
}

static char *make_key(const ScriptEvent *event, bool with_modifiers)
{
    g_autofree char *name = name_sum(skip_core(event), with_modifiers);
    return g_strconcat(event->has_period ? "+" : "-", name, NULL);
}

/* The events that are one quantity, counted on different cores. */
typedef struct {
    const char *first_name;
    guint count;
    bool spans_cores;
    HlMetricId metric;
} Group;

static Group *find_group(GHashTable *groups, const ScriptEvent *event, bool with_modifiers)
{
    g_autofree char *key = make_key(event, with_modifiers);
    Group *group = g_hash_table_lookup(groups, key);
    if (!group) {
        group = g_memdup2(&(Group){event->name, .metric = HL_NONE}, sizeof *group);
        g_hash_table_insert(groups, g_steal_pointer(&key), group);
    }
    return group;
}

/* A sum's name has modifiers only where others were recorded too. */
static void add_sums(HlBuilder *builder, ScriptEvent *events, size_t count)
{
    g_autoptr(GHashTable) exact = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autoptr(GHashTable) bare = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (ScriptEvent *event = events; event < events + count; event++) {
        event->sum = HL_NONE;
        if (!skip_core(event))
            continue;
        Group *group = find_group(exact, event, true);
        group->count++;
        group->spans_cores |=
            strncmp(group->first_name, event->name, (size_t)(skip_core(event) - event->name)) != 0;
        find_group(bare, event, false)->count++;
    }
    for (ScriptEvent *event = events; event < events + count; event++) {
        Group *group = skip_core(event) ? find_group(exact, event, true) : NULL;
        if (!group || !group->spans_cores)
            continue;
        if (group->metric == HL_NONE) {
            g_autofree char *name =
                name_sum(skip_core(event), find_group(bare, event, false)->count > group->count);
            group->metric = hl_builder_add_metric(builder, name, HL_UNIT_COUNT, false);
        }
        event->sum = group->metric;
    }
}

static void add_metric(HlBuilder *builder, ScriptEvent *event)
{
    bool is_cpu_time =
        event->has_period && (is_named(event, "cpu-clock") || is_named(event, "task-clock"));
    bool is_time = is_cpu_time || (event->has_period && is_named(event, "offcpu-time"));
    event->metric =
        hl_builder_add_metric(builder, *event->name ? event->name : "samples",
                              is_time ? HL_UNIT_NANOSECONDS : HL_UNIT_COUNT, is_cpu_time);
}

void script_add_metrics(HlBuilder *builder, ScriptEvent *events, size_t count)
{
    add_sums(builder, events, count);
    for (int is_off_cpu = false; is_off_cpu <= true; is_off_cpu++) {
        for (size_t i = 0; i < count; i++) {
            if (is_named(&events[i], "offcpu-time") == is_off_cpu)
                add_metric(builder, &events[i]);
        }
    }
}
