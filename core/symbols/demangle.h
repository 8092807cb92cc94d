/* Turns linkers' names into programmers' names. */
#pragma once

/* The readable form of an Itanium C++ or Rust name, or NULL if `name` is neither. Any thread. */
char *hl_demangle(const char *name);
