/* Reads an HlCode. */
#include "code/code-private.h"
#include "query/snapshot.h"

HlSnapshot *hl_code_get_snapshot(const HlCode *code)
{
    return code->snapshot;
}

HlFunctionId hl_code_get_function(const HlCode *code)
{
    return code->function;
}

HlCost hl_code_get_cost(const HlCode *code)
{
    return code->cost;
}

const char *hl_code_get_file(const HlCode *code, uint32_t *line)
{
    *line = 0;
    if (code->function == HL_NONE)
        return NULL;
    const HlFunction *function = hl_snapshot_get_function(code->snapshot, code->function);
    HlCodeLine best = {.file = function->file, .line = function->line};
    for (uint32_t i = 0; i < code->lines->len && !(function->file && function->line); i++) {
        if (hl_code_get_line(code, i)->cost.total > best.cost.total)
            best = *hl_code_get_line(code, i);
    }
    for (uint32_t i = 0; i < hl_code_count_instructions(code) && !best.file; i++) {
        HlSpot spot = hl_code_get_spot(code, i, i + 1);
        best = (HlCodeLine){.file = spot.file, .line = spot.line};
    }
    *line = best.line;
    return best.file;
}

uint32_t hl_code_count_lines(const HlCode *code)
{
    return code->lines->len;
}

const HlCodeLine *hl_code_get_line(const HlCode *code, uint32_t index)
{
    g_return_val_if_fail(index < code->lines->len, NULL);
    return &g_array_index(code->lines, HlCodeLine, index);
}

uint32_t hl_code_count_instructions(const HlCode *code)
{
    return code->listing ? code->listing->instructions->len : 0;
}

const HlInstruction *hl_code_get_instruction(const HlCode *code, uint32_t index)
{
    g_return_val_if_fail(index < hl_code_count_instructions(code), NULL);
    return &g_array_index(code->listing->instructions, HlInstruction, index);
}

uint32_t hl_code_find_instruction(const HlCode *code, uint64_t address)
{
    return code->listing ? hl_listing_find(code->listing, address) : HL_NONE;
}

HlCost hl_code_get_instruction_cost(const HlCode *code, uint32_t index)
{
    return index < hl_code_count_instructions(code) ? code->instruction_costs[index] : (HlCost){0};
}

uint32_t hl_code_find_own_link(const HlCode *code, uint32_t index)
{
    const HlInstruction *instruction = hl_code_get_instruction(code, index);
    for (uint32_t link = 0; link < instruction->n_links; link++) {
        if (!code->is_own_link ||
            code->is_own_link[instruction->links + link - (HlCodeLink *)code->listing->links->data])
            return link;
    }
    return HL_NONE;
}

HlSpot hl_code_get_spot(const HlCode *code, uint32_t first, uint32_t end)
{
    const HlInstruction *start = hl_code_get_instruction(code, first);
    const HlInstruction *last = hl_code_get_instruction(code, end - 1);
    uint32_t own = hl_code_find_own_link(code, first);
    HlCodeLink link = own == HL_NONE ? (HlCodeLink){0} : start->links[own];
    return (HlSpot){link.line ? link.file : NULL, link.line, code->module, start->address,
                    last->address + last->length};
}

HlFunctionId hl_code_find_target(const HlCode *code, uint32_t index)
{
    const char *name = hl_code_get_instruction(code, index)->target_name;
    g_autoptr(GArray) callees = hl_code_list_callees(code, index);
    HlFunctionId found = callees->len > 0 ? g_array_index(callees, HlCallee, 0).function : HL_NONE;
    const HlProfile *profile = hl_snapshot_get_profile(code->snapshot);
    if (!name || g_str_has_suffix(name, "@plt") ||
        (found != HL_NONE &&
         g_str_equal(hl_snapshot_get_function(code->snapshot, found)->name, name)))
        return found; /* which also picks among namesakes */
    for (HlFunctionId id = 0; id < hl_symbols_count_functions(code->snapshot->symbols); id++) {
        const HlFunction *function = hl_snapshot_get_function(code->snapshot, id);
        if (hl_profile_get_first_copy(profile, function->module) ==
                hl_profile_get_first_copy(profile, code->module) &&
            g_str_equal(function->unique_name, name))
            return id;
    }
    return found;
}

uint32_t hl_code_count_blocks(const HlCode *code)
{
    return code->listing ? code->listing->blocks->len : 0;
}

const HlBlock *hl_code_get_block(const HlCode *code, uint32_t index)
{
    g_return_val_if_fail(index < hl_code_count_blocks(code), NULL);
    return &g_array_index(code->listing->blocks, HlBlock, index);
}

HlCost hl_code_get_block_cost(const HlCode *code, uint32_t index)
{
    return index < hl_code_count_blocks(code) ? code->block_costs[index] : (HlCost){0};
}

bool hl_code_is_back_edge(const HlCode *code, uint32_t from, uint32_t to)
{
    uint32_t loop = hl_code_get_block(code, from)->loop;
    while (loop != HL_NONE && hl_code_get_loop(code, loop)->header != to)
        loop = hl_code_get_loop(code, loop)->parent;
    return loop != HL_NONE;
}

uint32_t hl_code_count_loops(const HlCode *code)
{
    return code->listing ? code->listing->loops->len : 0;
}

const HlLoop *hl_code_get_loop(const HlCode *code, uint32_t index)
{
    g_return_val_if_fail(index < hl_code_count_loops(code), NULL);
    return &g_array_index(code->listing->loops, HlLoop, index);
}

HlCost hl_code_get_loop_cost(const HlCode *code, uint32_t index)
{
    return index < hl_code_count_loops(code) ? code->loop_costs[index] : (HlCost){0};
}
