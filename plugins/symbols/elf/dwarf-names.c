/* See dwarf-names.h. An entry has no link to its parent, so parents are found from the unit down:
 * entries lie in order, and each one is inside the last child that starts at or before it. */
#include "dwarf-names.h"

enum {
    MAX_SCOPES = 64
};

struct Qualifier {
    GHashTable *children; /* by an entry's address: a GArray of Dwarf_Die */
};

void origins_follow(Origins *origins, const Dwarf_Die *die)
{
    origins->dies[0] = *die;
    for (origins->count = 1; origins->count < MAX_ORIGINS; origins->count++) {
        Dwarf_Die *last = &origins->dies[origins->count - 1];
        Dwarf_Attribute link;
        if (!dwarf_attr(last, DW_AT_abstract_origin, &link) &&
            !dwarf_attr(last, DW_AT_specification, &link))
            break;
        if (!dwarf_formref_die(&link, last + 1))
            break;
    }
}

static const char *get_string(Origins *origins, unsigned name)
{
    const char *text = NULL;
    for (unsigned i = 0; i < origins->count && !text; i++)
        text = die_get_string(&origins->dies[i], name);
    return text;
}

const char *origins_get_linkage_name(Origins *origins)
{
    const char *name = get_string(origins, DW_AT_linkage_name);
    return name ? name : get_string(origins, DW_AT_MIPS_linkage_name);
}

/* A lambda's body is called artificial too, and so is code that OpenMP moves out of a function.
 * That has no declaration. */
bool origins_are_generated(Origins *origins)
{
    Dwarf_Die *last = &origins->dies[origins->count - 1];
    if (!(dwarf_hasattr(last, DW_AT_artificial) && dwarf_hasattr(last, DW_AT_declaration)) &&
        !die_get_number(last, DW_AT_defaulted, 0))
        return false;
    const char *name = die_get_string(last, DW_AT_name);
    return name && !g_str_has_prefix(name, "operator()");
}

Qualifier *qualifier_new(void)
{
    Qualifier *qualifier = g_new(Qualifier, 1);
    qualifier->children = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    return qualifier;
}

void qualifier_free(Qualifier *qualifier)
{
    g_hash_table_unref(qualifier->children);
    g_free(qualifier);
}

static GArray *get_children(Qualifier *qualifier, Dwarf_Die *parent)
{
    GArray *children = g_hash_table_lookup(qualifier->children, parent->addr);
    if (children)
        return children;
    children = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die child;
    for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child))
        g_array_append_val(children, child);
    g_hash_table_insert(qualifier->children, parent->addr, children);
    return children;
}

/* Lists the entries between the unit and `die`, outermost first. */
static unsigned list_parents(Qualifier *qualifier, Dwarf_Die *die, Dwarf_Die *parents)
{
    Dwarf_Die parent;
    if (!dwarf_diecu(die, &parent, NULL, NULL))
        return 0;
    for (unsigned count = 0; count < MAX_SCOPES; count++) {
        const GArray *children = get_children(qualifier, &parent);
        guint after = 0;
        for (guint high = children->len; after < high;) {
            guint middle = after + (high - after) / 2;
            if (g_array_index(children, Dwarf_Die, middle).addr <= die->addr)
                after = middle + 1;
            else
                high = middle;
        }
        if (after == 0)
            break;
        parent = g_array_index(children, Dwarf_Die, after - 1);
        if (parent.addr == die->addr)
            return count;
        parents[count] = parent;
    }
    return 0;
}

bool qualifier_find_closure(Qualifier *qualifier, Origins *function, Dwarf_Die *closure)
{
    Dwarf_Die parents[MAX_SCOPES];
    const char *own = get_string(function, DW_AT_name);
    unsigned count = own && g_str_has_prefix(own, "operator()")
                         ? list_parents(qualifier, &function->dies[function->count - 1], parents)
                         : 0;
    if (count > 0)
        *closure = parents[count - 1];
    return count > 0;
}

static int get_language(Origins *origins)
{
    Dwarf_Die unit;
    return dwarf_srclang(dwarf_diecu(&origins->dies[origins->count - 1], &unit, NULL, NULL));
}

bool origins_are_in_go(Origins *origins)
{
    return get_language(origins) == DW_LANG_Go;
}

bool origins_are_in_c(Origins *origins)
{
    int language = get_language(origins);
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 ||
           language == DW_LANG_C11;
}

static void prepend_scope(GString *name, Dwarf_Die *scope)
{
    int tag = dwarf_tag(scope);
    const char *own = die_get_string(scope, DW_AT_name);
    if (!own && tag == DW_TAG_namespace) {
        own = "(anonymous namespace)";
    } else if (!own && (tag == DW_TAG_structure_type || tag == DW_TAG_class_type)) {
        own = g_str_has_prefix(name->str, "operator()") ? "{lambda}" : "{unnamed type}";
    }
    if (own)
        g_string_prepend(g_string_prepend(name, "::"), own);
}

char *qualifier_dup_name(Qualifier *qualifier, const Origins *function)
{
    Origins origins = *function;
    const char *own = get_string(&origins, DW_AT_name);
    if (!own || origins_are_in_c(&origins))
        return g_strdup(own);

    GString *name = g_string_new(own);
    /* A function around this one has its own declaration, elsewhere, from which to go on. */
    for (unsigned nesting = 0; own && nesting < MAX_ORIGINS; nesting++) {
        Dwarf_Die parents[MAX_SCOPES];
        unsigned count = list_parents(qualifier, &origins.dies[origins.count - 1], parents);
        while (count > 0 && dwarf_tag(&parents[count - 1]) != DW_TAG_subprogram)
            prepend_scope(name, &parents[--count]);
        if (count == 0)
            break;
        origins_follow(&origins, &parents[count - 1]);
        own = get_string(&origins, DW_AT_name);
        if (own)
            g_string_prepend(g_string_prepend(name, "::"), own);
    }
    return g_string_free(name, FALSE);
}
