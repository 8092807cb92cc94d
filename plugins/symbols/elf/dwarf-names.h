/* Names for the functions that DWARF describes. */
#pragma once

#include "dwarf-file.h"

enum {
    MAX_ORIGINS = 8
};

/* An entry for some code, then those that it takes its attributes from: the function's abstract
 * definition, and last its declaration. All copies of a function share that last entry. */
typedef struct {
    Dwarf_Die dies[MAX_ORIGINS];
    unsigned count;
} Origins;

void origins_follow(Origins *origins, const Dwarf_Die *die);

/* The name that the linker knows, or NULL. C has none, nor has GCC for local C++ functions. */
const char *origins_get_linkage_name(Origins *origins);

bool origins_are_in_c(Origins *origins);
bool origins_are_in_go(Origins *origins);

/* Whether it is a member that the compiler wrote: one that is implicit, or `= default`. */
bool origins_are_generated(Origins *origins);

/* Finds the namespaces, types and functions around an entry, and remembers its way there. */
typedef struct Qualifier Qualifier;

Qualifier *qualifier_new(void);
void qualifier_free(Qualifier *qualifier);

/* A name such as "shapes::Circle::area", or NULL. */
char *qualifier_dup_name(Qualifier *qualifier, const Origins *function);

/* The type that GCC makes for a lambda. It has the place in the source that its function lacks. */
bool qualifier_find_closure(Qualifier *qualifier, Origins *function, Dwarf_Die *closure);
