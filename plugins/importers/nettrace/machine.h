/* The provider Universal.System, with which record-trace tells of a whole machine: its processes,
 * what they have mapped, and the names of the functions that were sampled. */
#pragma once

#include "nettrace/layouts.h"
#include "stacks.h"
#include "tasks.h"

typedef struct Machine Machine;

Machine *machine_new(HlBuilder *builder, Tasks *tasks, Stacks *stacks);
void machine_free(Machine *machine);

/* Takes the events in the order of the file. */
void machine_add(Machine *machine, const NettraceEvent *event, const HlEventReader *values);
