/* Runs the instructions of a frame description entry up to an address, which gives its rule. */
#pragma once

#include "frame-table.h"

enum {
    N_RULE_REGISTERS = 32,     /* DWARF numbers a processor's general registers first */
    MAX_RULE_OPERATIONS = 512, /* in all the expressions of one rule */
};

/* What a rule points to. */
typedef struct {
    HlUnwindValue registers[N_RULE_REGISTERS];
    HlUnwindOperation operations[MAX_RULE_OPERATIONS];
    uint32_t n_operations;
} RuleRoom;

/* Returns false if the instructions are damaged, or give no frame address. */
bool frame_rule_find(const FrameEntry *entry, uint64_t address, RuleRoom *room, HlUnwindRule *rule);
