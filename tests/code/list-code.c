/* Prints every function of a program as a line of JSON:
 *
 *     {"name": …, "instructions": [[address, kind, target], …],
 *      "blocks": [[first, flags, dominator, loop, [successor, …]], …],
 *      "loops": [[header, parent, depth, is_vector], …]}
 *
 * Usage: list-code PROGRAM */
#include "support.h"

#include <hotloupe-host/load.h>
#include <hotloupe-host/query.h>
#include <hotloupe-host/table.h>
#include <stdio.h>

static void print_code(const HlCode *code)
{
    g_autoptr(GString) out = g_string_new("{\"name\": ");
    hl_append_escaped(
        out, HL_FORMAT_JSON,
        hl_snapshot_get_function(hl_code_get_snapshot(code), hl_code_get_function(code))->name);
    g_string_append(out, ", \"instructions\": [");
    for (uint32_t i = 0; i < hl_code_count_instructions(code); i++) {
        const HlInstruction *at = hl_code_get_instruction(code, i);
        g_string_append_printf(out, "%s[%" G_GUINT64_FORMAT ",%d,%" G_GUINT64_FORMAT "]",
                               i ? "," : "", at->address, at->kind, at->target);
    }
    g_string_append(out, "], \"blocks\": [");
    for (uint32_t i = 0; i < hl_code_count_blocks(code); i++) {
        const HlBlock *block = hl_code_get_block(code, i);
        g_string_append_printf(out, "%s[%u,%d,%d,%d,[", i ? "," : "", block->first, block->flags,
                               (int)block->dominator, (int)block->loop);
        for (uint32_t k = 0; k < block->n_successors; k++)
            g_string_append_printf(out, "%s%u", k ? "," : "", block->successors[k]);
        g_string_append(out, "]]");
    }
    g_string_append(out, "], \"loops\": [");
    for (uint32_t i = 0; i < hl_code_count_loops(code); i++) {
        const HlLoop *loop = hl_code_get_loop(code, i);
        g_string_append_printf(out, "%s[%u,%d,%u,%d]", i ? "," : "", loop->header,
                               (int)loop->parent, loop->depth, loop->is_vector);
    }
    printf("%s]}\n", out->str);
}

int main(int argc, char **argv)
{
    g_assert_cmpint(argc, ==, 2);
    g_autoptr(GError) error = NULL;
    g_autoptr(HlProfile) profile =
        hl_load_profile(test_registry(), argv[1], &(HlProgress){0}, NULL, &error);
    g_assert_no_error(error);
    g_autoptr(HlSymbolizer) symbolizer = hl_symbolizer_new(profile, test_registry(), NULL, true);
    hl_symbolizer_run(symbolizer, NULL);
    g_autoptr(HlSymbols) symbols = hl_symbolizer_dup_symbols(symbolizer);
    g_autoptr(HlSnapshot) snapshot =
        hl_snapshot_new(&(HlQuery){.symbols = symbols}, NULL, NULL, NULL);
    g_autoptr(GPtrArray) functions = hl_code_list_hottest(snapshot, UINT32_MAX, NULL);
    for (guint i = 0; i < functions->len; i++)
        print_code(functions->pdata[i]);
    return 0;
}
