/* Finds the entry of .eh_frame or .debug_frame that covers an address. Each frame description entry
 * (FDE) covers one function, and shares a common information entry (CIE) with many others. Only the
 * entries that are asked for are read, so a large library costs little more than a small one. */
#pragma once

#include "elf-file.h"

typedef struct FrameTable FrameTable;

/* How the addresses in an entry are spelled. */
typedef struct {
    unsigned encoding; /* of DW_EH_PE_ flags */
    bool is_64_bit;
    uint64_t bias; /* added to the place of one of the section's bytes, it gives its address */
} AddressForm;

/* An FDE, with what its CIE says. It points into the file. */
typedef struct {
    uint64_t start;
    uint64_t end;
    bool is_signal_frame;
    uint64_t code_factor;
    uint64_t data_factor; /* in two's complement */
    uint64_t return_column;
    AddressForm form;
    HlCursor initial_instructions;
    HlCursor instructions;
} FrameEntry;

/* The file must outlive the table, which is empty if the section is missing. */
FrameTable *frame_table_new_for_eh_frame(const ElfFile *file);
FrameTable *frame_table_new_for_debug_frame(const ElfFile *file);
void frame_table_free(FrameTable *table);

/* Entries are in order of address. Getting one fails if it is damaged. */
size_t frame_table_get_count(const FrameTable *table);
bool frame_table_get(const FrameTable *table, size_t number, FrameEntry *entry);

bool frame_table_find(FrameTable *table, uint64_t address, FrameEntry *entry);

/* Fails the cursor if the form is unknown. */
uint64_t take_frame_address(HlCursor *cursor, AddressForm form);
