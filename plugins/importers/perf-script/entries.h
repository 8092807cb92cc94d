/* Tells a function from its namesakes by where it starts.
 *
 * Processes load a module at addresses that differ by whole pages. So starts that differ by whole
 * pages are one function, unless they were seen in one load of the module. A thread has one load of
 * each module, and threads that have a start in common have the same. */
#pragma once

#include <hotloupe/types.h>

typedef struct ScriptEntries ScriptEntries;

ScriptEntries *script_entries_new(void);
void script_entries_free(ScriptEntries *entries);

/* Says whose starts follow. A thread's `program` is any number that changes when it runs another.
 */
void script_entries_set_thread(ScriptEntries *entries, int64_t tid, uint64_t program);

/* The start that stands for this one: the first that was seen of its function. */
uint64_t script_entries_find(ScriptEntries *entries, HlModuleId module, uint32_t name_hash,
                             uint64_t start);
