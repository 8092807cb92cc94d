/* See pe-unwind.h. */
#include "pe-unwind.h"

enum {
    MAX_CHAIN = 32
};

HlCursor pe_unwind_read(PeFile *file)
{
    Span table = pe_file_find_table(file, PE_TABLE_UNWIND);
    bool is_known = file->machine == MACHINE_X64 || file->machine == MACHINE_ARM64 ||
                    file->machine == MACHINE_ARM;
    return pe_file_read_image(file, table.start, is_known ? table.size : 0);
}

/* The address of the row that a row is chained to, or 0. */
static uint32_t find_x64_parent(const PeFile *file, HlCursor row)
{
    uint32_t address = u32_at(row, X64_ROW_INFO);
    if (address & X64_INFO_IS_ROW)
        return address - X64_INFO_IS_ROW;
    uint8_t buffer[X64_INFO_CODES];
    HlCursor info = pe_file_peek(file, address, buffer, sizeof buffer);
    if (!(u8_at(info, X64_INFO_FLAGS) & X64_IS_CHAINED))
        return 0;
    uint32_t n_codes = u8_at(info, X64_INFO_CODE_COUNT);
    return address + X64_INFO_CODES + (n_codes + n_codes % 2) * X64_CODE_BYTES;
}

static UnwindPart describe_x64(const PeFile *file, HlCursor row)
{
    uint32_t start = u32_at(row, X64_ROW_START);
    Span span = {start, MAX(u32_at(row, X64_ROW_END), start) - start};
    uint8_t buffer[X64_ROW_BYTES];
    uint32_t parent = 0;
    for (int i = 0; i < MAX_CHAIN && (parent = find_x64_parent(file, row)); i++)
        row = pe_file_peek(file, parent, buffer, sizeof buffer);
    return (UnwindPart){span, row.left >= X64_ROW_BYTES ? u32_at(row, X64_ROW_START) : start};
}

static UnwindPart describe_arm(const PeFile *file, HlCursor row)
{
    uint32_t info = u32_at(row, ARM_ROW_INFO);
    uint8_t buffer[sizeof(uint32_t)];
    uint32_t length =
        info & ARM_IS_PACKED
            ? info >> ARM_PACKED_LENGTH_SHIFT & ARM_PACKED_LENGTH_MASK
            : u32_at(pe_file_peek(file, info, buffer, sizeof buffer), 0) & ARM_INFO_LENGTH_MASK;
    uint32_t instruction_bytes = file->machine == MACHINE_ARM64 ? 4 : 2;
    uint32_t start = u32_at(row, ARM_ROW_START) & ~(uint32_t)ARM_IS_THUMB;
    return (UnwindPart){{start, length * instruction_bytes}, start};
}

UnwindPart pe_unwind_find_nearest(const PeFile *file, HlCursor rows, uint32_t address)
{
    bool is_x64 = file->machine == MACHINE_X64;
    HlCursor row = is_x64 ? find_row(rows, X64_ROW_BYTES, address)
                          : find_row(rows, ARM_ROW_BYTES, address | ARM_IS_THUMB);
    if (row.left == 0)
        return (UnwindPart){0};
    return is_x64 ? describe_x64(file, row) : describe_arm(file, row);
}
