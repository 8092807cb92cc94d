/* Unwind rules for code that toolchains leave without call frame information, but whose shape the
 * processor's ABI fixes: the stubs that call other libraries, and the entry point. */
#pragma once

#include "elf-file.h"

/* Sets the rule's frame address and return address, if `address` is in such code. */
bool unstated_rule_find(const ElfFile *binary, uint64_t address, HlUnwindRule *rule);
