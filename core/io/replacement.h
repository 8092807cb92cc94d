/* A new file that takes the place of another only once it is whole. Until then it has no name where
 * the system allows that, so not even a kill leaves part of it behind. */
#pragma once

#include <hotloupe/types.h>

typedef struct HlReplacement HlReplacement;

/* `path` is no symbolic link. The file gets the permissions of the one that it replaces, and is no
 * more readable than any of `inputs`, which ends in NULL or is NULL. */
HlReplacement *hl_replacement_new(const char *path, const char *const *inputs, GError **error);
GOutputStream *hl_replacement_get_stream(HlReplacement *self);
bool hl_replacement_commit(HlReplacement *self, GError **error);

/* Without a commit, the old file stays. */
void hl_replacement_free(HlReplacement *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlReplacement, hl_replacement_free)
