/* Asks graphviz where across its row each stop goes. It gets only numbers and fixed sizes, so it
 * needs no fonts and sees nothing of a trace's text. Each of its edges joins one row to the next,
 * which makes its ranks our rows. */
#include "layout.h"

#include <gvc.h>
#include <math.h>

enum {
    /* How much dot cares for an edge to be straight. */
    WEIGHT_OF_BOXES = 4,
    WEIGHT_OF_PASSING = 8,
    WEIGHT_OF_TURNING = 1,
};

static void append_inches(GString *text, const char *key, double points)
{
    char number[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append_printf(text, "%s=%s", key,
                           g_ascii_formatd(number, sizeof number, "%.4f", points / 72));
}

static void write_members(const Layout *self, uint32_t frame, GString *text)
{
    for (uint32_t i = 0; i < self->stops->len; i++) {
        if (STOP(self, i)->frame != frame)
            continue;
        g_string_append_printf(text, "%u [", i);
        append_inches(text, "width", i < self->nodes->len ? BOX_WIDTH : 2);
        g_string_append(text, "]\n");
    }
}

/* A frame's text is whole before its parent takes it in. */
static void write_stops(const Layout *self, GString *text)
{
    g_autofree GString **bodies = g_new(GString *, self->frames->len + 1);
    for (uint32_t i = 0; i < self->frames->len; i++)
        bodies[i] = g_string_new(NULL);
    for (uint32_t i = 0; i < self->frames->len; i++) {
        uint32_t parent = FRAME(self, i)->parent;
        write_members(self, i, bodies[i]);
        g_string_append_printf(parent == HL_NONE ? text : bodies[parent],
                               "subgraph cluster%u {margin=%d\n%s}\n", i, FRAME_MARGIN,
                               bodies[i]->str);
        g_string_free(bodies[i], TRUE);
    }
    write_members(self, HL_NONE, text);
}

static void write_links(const Layout *self, GString *text)
{
    static const int weights[] = {WEIGHT_OF_PASSING, WEIGHT_OF_TURNING, WEIGHT_OF_BOXES};
    g_autoptr(GHashTable) written = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < self->edges->len; i++) {
        for (uint32_t k = EDGE(self, i)->first + 1; k < EDGE(self, i)->end; k++) {
            bool leads_down = STOP(self, PATH(self, k - 1))->row < STOP(self, PATH(self, k))->row;
            uint32_t upper = PATH(self, leads_down ? k - 1 : k);
            uint32_t lower = PATH(self, leads_down ? k : k - 1);
            if (g_hash_table_add(written, GUINT_TO_POINTER(upper * self->stops->len + lower)))
                g_string_append_printf(
                    text, "%u -> %u [weight=%d]\n", upper, lower,
                    weights[(upper < self->nodes->len) + (lower < self->nodes->len)]);
        }
    }
}

static char *write_graph(const Layout *self)
{
    GString *text = g_string_new("digraph {splines=none; nslimit=10; mclimit=0.5; ");
    append_inches(text, "nodesep", BOX_GAP);
    g_string_append(text, "\nnode [shape=box, fixedsize=true, label=\"\"]\n");
    write_stops(self, text);
    write_links(self, text);
    g_string_append(text, "}\n");
    return g_string_free(text, FALSE);
}

static bool place_stops(Layout *self, const char *text)
{
    static GVC_t *context;
    if (!context)
        context = gvContext();
    Agraph_t *graph = agmemread(text);
    if (!graph)
        return false;
    bool is_placed = gvLayout(context, graph, "dot") == 0;
    for (uint32_t i = 0; i < self->stops->len && is_placed; i++) {
        char name[sizeof "4294967295"];
        g_snprintf(name, sizeof name, "%u", i);
        STOP(self, i)->x = round(ND_coord(agnode(graph, name, 0)).x);
    }
    gvFreeLayout(context, graph);
    agclose(graph);
    return is_placed;
}

bool run_dot(Layout *layout, GCancellable *cancellable)
{
    /* graphviz keeps its state in globals, and two layouts at once crash it. */
    static GMutex lock;
    g_autofree char *text = write_graph(layout);
    g_mutex_lock(&lock);
    bool is_placed = !g_cancellable_is_cancelled(cancellable) && place_stops(layout, text);
    g_mutex_unlock(&lock);
    return is_placed;
}
