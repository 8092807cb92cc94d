/* Puts a layout's nodes in rows, and gives each edge a stop in every row on its way. Edges to the
 * same node share their stops. */
#include "layout.h"

/* Within these, dot takes a fraction of a second. */
enum {
    MOST_STOPS = 800,
    MOST_EDGES = 600,
};

/* The innermost that holds both, or HL_NONE. */
static uint32_t find_common_frame(const Layout *self, uint32_t a, uint32_t b)
{
    while (a != b) {
        uint32_t *inner = a < b ? &a : &b;
        *inner = FRAME(self, *inner)->parent;
    }
    return a;
}

/* --- Rows. The vertices are the nodes, and after them the bottom of each frame. --- */

/* `lower` is at least `distance` rows below `upper`. */
typedef struct {
    uint32_t upper;
    uint32_t lower;
    uint32_t distance;
} Rule;

static void add_rule(GArray *rules, uint32_t upper, uint32_t lower, uint32_t distance)
{
    g_array_append_vals(rules, &(Rule){upper, lower, distance}, 1);
}

/* Edges lead down, and what follows a loop stands below all of it. */
static GArray *list_rules(const Layout *self)
{
    GArray *rules = g_array_new(FALSE, FALSE, sizeof(Rule));
    uint32_t bottoms = self->nodes->len;
    for (uint32_t i = 0; i < self->edges->len; i++) {
        const Edge *edge = EDGE(self, i);
        uint32_t frame = NODE(self, edge->from)->frame;
        uint32_t common = find_common_frame(self, frame, NODE(self, edge->to)->frame);
        add_rule(rules, edge->from, edge->to, 1);
        for (; frame != common && !edge->is_back_edge; frame = FRAME(self, frame)->parent)
            add_rule(rules, bottoms + frame, edge->to, 1);
    }
    for (uint32_t i = 0; i < self->nodes->len; i++) {
        for (uint32_t at = NODE(self, i)->frame; at != HL_NONE; at = FRAME(self, at)->parent)
            add_rule(rules, i, bottoms + at, 0);
    }
    return rules;
}

/* Adds the vertices that `root` leads to, each after those that it leads to but for cycles.
 * `next_rule` is HL_NONE for one that has not been seen. */
static void search(const GArray *rules, uint32_t root, uint32_t *next_rule, GArray *finished)
{
    g_autoptr(GArray) stack = g_array_new(FALSE, FALSE, sizeof root);
    g_array_append_val(stack, root);
    next_rule[root] = 0;
    while (stack->len > 0) {
        uint32_t vertex = g_array_index(stack, uint32_t, stack->len - 1);
        if (next_rule[vertex] == rules->len) {
            g_array_append_val(finished, vertex);
            g_array_set_size(stack, stack->len - 1);
            continue;
        }
        Rule rule = g_array_index(rules, Rule, next_rule[vertex]++);
        if (rule.upper == vertex && next_rule[rule.lower] == HL_NONE) {
            next_rule[rule.lower] = 0;
            g_array_append_val(stack, rule.lower);
        }
    }
}

/* The rules that would close a cycle are ignored, so their edges lead up. */
static uint32_t *find_rows(const Layout *self)
{
    uint32_t count = self->nodes->len + self->frames->len;
    g_autoptr(GArray) rules = list_rules(self);
    g_autoptr(GArray) finished = g_array_new(FALSE, FALSE, sizeof(uint32_t));
    g_autofree uint32_t *next_rule = memset(g_new(uint32_t, count), 0xff, count * sizeof(uint32_t));
    /* A search starts at the entry if it can, and within a loop only at its header. */
    for (int pass = 0; pass < 3; pass++) {
        for (uint32_t i = 0; i < self->nodes->len; i++) {
            const Node *node = NODE(self, i);
            bool may_start = pass == 0   ? node->flags & HL_BLOCK_ENTRY
                             : pass == 1 ? node->frame == HL_NONE ||
                                               (FRAME(self, node->frame)->header == i &&
                                                FRAME(self, node->frame)->parent == HL_NONE)
                                         : true;
            if (may_start && next_rule[i] == HL_NONE)
                search(rules, i, next_rule, finished);
        }
    }
    uint32_t *rows = g_new0(uint32_t, count);
    g_autofree bool *is_placed = g_new0(bool, count);
    for (guint i = finished->len; i-- > 0;) {
        uint32_t vertex = g_array_index(finished, uint32_t, i);
        is_placed[vertex] = true;
        for (guint k = 0; k < rules->len; k++) {
            Rule rule = g_array_index(rules, Rule, k);
            if (rule.upper == vertex && !is_placed[rule.lower])
                rows[rule.lower] = MAX(rows[rule.lower], rows[vertex] + rule.distance);
        }
    }
    return rows;
}

/* Code that nothing is known to lead to, such as an exception's handler, goes just above what it
 * leads to. */
static void lower_strays(const Layout *self, uint32_t *rows)
{
    for (uint32_t i = 0; i < self->nodes->len; i++) {
        if (rows[i] > 0 || (NODE(self, i)->flags & HL_BLOCK_ENTRY))
            continue;
        uint32_t highest = HL_NONE;
        for (uint32_t k = 0; k < self->edges->len; k++) {
            const Edge *edge = EDGE(self, k);
            if ((edge->from == i) != (edge->to == i))
                highest = MIN(highest, rows[edge->from == i ? edge->to : edge->from]);
        }
        rows[i] = highest == HL_NONE ? 0 : highest - 1;
    }
}

/* --- Stops --- */

static void add_path(Layout *self, Edge *edge, GHashTable *shared)
{
    uint32_t row = STOP(self, edge->from)->row;
    uint32_t last = STOP(self, edge->to)->row;
    uint32_t frame =
        find_common_frame(self, NODE(self, edge->from)->frame, NODE(self, edge->to)->frame);
    edge->first = self->paths->len;
    g_array_append_val(self->paths, edge->from);
    while (row != last && (row = row < last ? row + 1 : row - 1) != last) {
        /* Each of the three is below MOST_STOPS, and HL_NONE becomes 0. */
        void *key = GUINT_TO_POINTER(((frame + 1) * MOST_STOPS + edge->to) * MOST_STOPS + row);
        uint32_t stop = GPOINTER_TO_UINT(g_hash_table_lookup(shared, key));
        if (stop == 0) {
            stop = self->stops->len;
            g_array_append_vals(self->stops, &(Stop){row, frame}, 1);
            g_hash_table_insert(shared, key, GUINT_TO_POINTER(stop));
        }
        g_array_append_val(self->paths, stop);
    }
    if (edge->to != edge->from)
        g_array_append_val(self->paths, edge->to);
    edge->end = self->paths->len;
}

bool make_layers(Layout *layout)
{
    if (layout->nodes->len >= MOST_STOPS || layout->edges->len > MOST_EDGES)
        return false;
    g_autofree uint32_t *rows = find_rows(layout);
    lower_strays(layout, rows);
    for (uint32_t i = 0; i < layout->nodes->len; i++) {
        g_array_append_vals(layout->stops, &(Stop){rows[i], NODE(layout, i)->frame}, 1);
        layout->n_rows = MAX(layout->n_rows, rows[i] + 1);
    }
    g_autoptr(GHashTable) shared = g_hash_table_new(NULL, NULL);
    for (uint32_t i = 0; i < layout->edges->len && layout->stops->len <= MOST_STOPS; i++)
        add_path(layout, EDGE(layout, i), shared);
    return layout->stops->len <= MOST_STOPS;
}
