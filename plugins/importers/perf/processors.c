/* See processors.h. perf's numbers are in arch/…/include/uapi/asm/perf_regs.h of the Linux tree,
 * and DWARF's in each processor's ABI. */
#include "processors.h"

/* ax bx cx dx si di bp sp ip, the flags and six segments, then r8 to r15. */
static const int8_t x86_64_numbers[] = {0,  3,  2,  1,  4, 5, 6,  7,  16, -1, -1, -1,
                                        -1, -1, -1, -1, 8, 9, 10, 11, 12, 13, 14, 15};

/* x0 to x30, sp and pc. */
static const int8_t arm64_numbers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                       11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                       22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};

static const PerfProcessor processors[] = {
    {
        .architecture = "x86_64",
        .usual_registers = 0xff0fff,
        .numbers = x86_64_numbers,
        .n_numbers = G_N_ELEMENTS(x86_64_numbers),
        .pc = 16,
        .sp = 7,
        .fp = 6,
        .has_frame_record_on_top = true,
        .hotspot = {24, 64, 13}, /* from frame_x86.hpp of Java 9 to 25 */
    },
    {
        .architecture = "arm64",
        .usual_registers = UINT64_C(0x1ffffffff),
        .numbers = arm64_numbers,
        .n_numbers = G_N_ELEMENTS(arm64_numbers),
        .pc = 32,
        .sp = 31,
        .fp = 29,
        .signs_return_addresses = true,
    },
};

const PerfProcessor *perf_processor_find(const char *architecture, const PerfEvent *event)
{
    for (size_t i = 0; i < G_N_ELEMENTS(processors); i++) {
        if (architecture ? g_str_equal(architecture, processors[i].architecture)
                         : event->user_registers == processors[i].usual_registers)
            return &processors[i];
    }
    return NULL;
}

void perf_registers_load(PerfRegisters *registers, const PerfProcessor *processor,
                         const PerfEvent *event, HlCursor words)
{
    *registers = (PerfRegisters){0};
    for (size_t bit = 0; bit < processor->n_numbers; bit++) {
        if (!(event->user_registers >> bit & 1))
            continue;
        uint64_t value = hl_cursor_u64(&words);
        if (processor->numbers[bit] >= 0)
            perf_registers_set(registers, (uint32_t)processor->numbers[bit], value);
    }
}
