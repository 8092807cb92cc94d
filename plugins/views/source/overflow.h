/* Survives a fault of libtree-sitter before 0.20.8, which Debian 12 has.
 *
 * It counts a node's children in 16 bits. With more, as in a long run of comments or of syntax
 * errors, the tree is wrong, and freeing it passes free() a pointer into the middle of the node's
 * block. So the library gets an allocator that knows the few blocks which are large enough. */
#pragma once

#include <stdbool.h>

/* Call it before any use of the library. */
void overflow_watch(void);

/* Whether this thread has freed such a node since it last asked. */
bool overflow_was_seen(void);
