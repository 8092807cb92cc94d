/* See numbering.h. */
#include "numbering.h"

FfNumbering *ff_numbering_new(void)
{
    FfNumbering *numbering = g_new(FfNumbering, 1);
    *numbering = (FfNumbering){g_ptr_array_new_with_free_func(g_free),
                               g_hash_table_new(g_str_hash, g_str_equal)};
    return numbering;
}

void ff_numbering_free(FfNumbering *numbering)
{
    g_hash_table_unref(numbering->numbers);
    g_ptr_array_unref(numbering->strings);
    g_free(numbering);
}

uint32_t ff_numbering_add(FfNumbering *numbering, const char *text)
{
    void *number = NULL;
    if (!text)
        return HL_NONE;
    if (!g_hash_table_lookup_extended(numbering->numbers, text, NULL, &number)) {
        char *copy = g_strdup(text);
        number = GUINT_TO_POINTER(numbering->strings->len);
        g_ptr_array_add(numbering->strings, copy);
        g_hash_table_insert(numbering->numbers, copy, number);
    }
    return GPOINTER_TO_UINT(number);
}
