/* Turns linkers' names into programmers' names. */
#pragma once

/* The readable form of an Itanium C++, MSVC or Rust name, or NULL if `name` is none. Any thread. */
char *hl_demangle(const char *name);

/* The part of hl_demangle() for MSVC. It gives the qualified name without the parameters and the
 * template arguments of the function itself, since that is all that a PDB has for inlined code. */
char *hl_demangle_msvc(const char *name);
