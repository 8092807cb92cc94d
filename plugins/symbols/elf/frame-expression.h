/* Decodes the DWARF expressions of unwind rules. */
#pragma once

#include <hotloupe/hotloupe.h>

/* Returns the number of operations, or 0 if the expression is damaged or needs more than `room`.
 * That of a register `starts_with_frame`: the frame address is put on its stack first. */
uint32_t frame_expression_decode(HlCursor code, bool is_64_bit, bool starts_with_frame,
                                 HlUnwindOperation *operations, uint32_t room);
