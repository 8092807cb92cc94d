/* See frame-expression.h, and sections 2.5 and 7.7.1 of the DWARF standard. */
#include "frame-expression.h"

#include "encoding.h"

#include <dwarf.h>

/* Returns whether the operation is one that call frame information may use. */
static bool take_operands(HlCursor *code, bool is_64_bit, HlUnwindOperation *operation)
{
    unsigned opcode = operation->code;
    uint64_t *operands = operation->operands;
    if (opcode >= DW_OP_const1u && opcode <= DW_OP_const8s) {
        unsigned variant = opcode - DW_OP_const1u; /* by size, and in each, without a sign first */
        operands[0] = take_sized(code, 1U << variant / 2, variant % 2);
    } else if (opcode == DW_OP_addr) {
        operands[0] = take_word(code, is_64_bit);
    } else if (opcode == DW_OP_pick || opcode == DW_OP_deref_size) {
        operands[0] = hl_cursor_u8(code);
    } else if (opcode == DW_OP_skip || opcode == DW_OP_bra) {
        operands[0] = take_sized(code, 2, true);
    } else if (opcode == DW_OP_constu || opcode == DW_OP_plus_uconst) {
        operands[0] = take_uleb(code);
    } else if (opcode == DW_OP_consts || (opcode >= DW_OP_breg0 && opcode <= DW_OP_breg31)) {
        operands[0] = take_sleb(code);
    } else if (opcode == DW_OP_bregx) {
        operands[0] = take_uleb(code);
        operands[1] = take_sleb(code);
    } else {
        return opcode == DW_OP_deref || opcode == DW_OP_nop ||
               (opcode >= DW_OP_dup && opcode <= DW_OP_reg31);
    }
    return true;
}

/* The number of operations before a byte. If that starts none, the result is past them all. */
static uint64_t count_operations(HlCursor code, bool is_64_bit, uint64_t bytes, uint32_t room)
{
    HlCursor before = hl_cursor_slice(&code, bytes);
    uint32_t count = 0;
    for (; before.left > 0 && count < room; count++)
        take_operands(&before, is_64_bit, &(HlUnwindOperation){hl_cursor_u8(&before)});
    return before.failed ? room : count;
}

uint32_t frame_expression_decode(HlCursor code, bool is_64_bit, bool starts_with_frame,
                                 HlUnwindOperation *operations, uint32_t room)
{
    const HlCursor whole = code;
    uint32_t count = 0;
    if (starts_with_frame && room > 0)
        operations[count++] = (HlUnwindOperation){DW_OP_call_frame_cfa};
    /* An unknown operation ends the list. It costs the unwinder only the one value. */
    for (bool is_known = true; is_known && code.left > 0; count++) {
        if (count == room)
            return 0;
        HlUnwindOperation *operation = &operations[count];
        *operation = (HlUnwindOperation){hl_cursor_u8(&code)};
        is_known = take_operands(&code, is_64_bit, operation);
        if (operation->code == DW_OP_skip || operation->code == DW_OP_bra) {
            uint64_t target = whole.left - code.left + operation->operands[0];
            operation->operands[0] =
                starts_with_frame + count_operations(whole, is_64_bit, target, room);
        }
    }
    return code.failed ? 0 : count;
}
