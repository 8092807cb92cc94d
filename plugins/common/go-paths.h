/* Go's -trimpath names a source file by its module, as in "example.com/shop/main.go". This finds
 * the file again, by a go.mod above the binary or above the working folder. */
#pragma once

#include <glib.h>

typedef struct GoPaths GoPaths;

/* Reads nothing until it meets such a name. `binary` may come from a trace. */
GoPaths *go_paths_new(const char *binary);
void go_paths_free(GoPaths *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(GoPaths, go_paths_free)

/* The file's whole path if it is found, or else its name, spelled alike for DWARF and pprof. NULL
 * and files of other languages pass unchanged. The result lasts as long as `self` and `file` do. */
const char *go_paths_restore(GoPaths *self, const char *file);
