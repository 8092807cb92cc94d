/* Gives a function one name, whichever record or table it came from: qualified, but without the
 * parameters and the template arguments of its own, which inline sites do not record. Mangled C++
 * names are left to core, which spells them the same way. */
#pragma once

#include <hotloupe/hotloupe.h>

/* For the name in a procedure's record. */
char *name_from_procedure(const char *name);

/* For an inlined function. `scope` is its namespace or class, or "". */
char *name_from_scope(const char *scope, const char *name);

/* For a name that the linker knew: a public or COFF symbol, or an export. Where `has_underscore`,
 * the compiler put one before every C name. */
char *name_from_linker(const char *name, bool has_underscore);

/* A PDB's GUID and age, as symbol servers spell them. */
char *spell_debug_id(HlCursor guid, uint32_t age);

/* Whether a linker's name is that of a C++ function which is no template, so that another address
 * with the same readable name is another function. */
bool name_may_be_overloaded(const char *name);
