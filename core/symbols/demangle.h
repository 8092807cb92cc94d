/* Turns the names of linkers and runtimes into programmers' names. Any thread. */
#pragma once

#include <glib.h>

/* The readable form of an Itanium C++, MSVC, Rust or Java name, or NULL if `name` needs no change.
 */
char *hl_demangle(const char *name);

/* The readable names of the functions that `name` stands for. There are several for a Java frame
 * such as "a->b", in which b was inlined into a. */
GStrv hl_name_list_functions(const char *name);

/* The part of hl_demangle() for MSVC. It gives the qualified name without the parameters and the
 * template arguments of the function itself, since that is all that a PDB has for inlined code. */
char *hl_demangle_msvc(const char *name);

/* The part for Java. It gives "package.Class.method", and the parameters if `name` has them. */
char *hl_demangle_java(const char *name);
