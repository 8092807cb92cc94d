/* Decides which functions are the user's own. docs/own-code.md gives the rules and their order. */
#pragma once

#include <hotloupe/symbols.h>

/* The rules for one profile, with what they have said of its files and modules. It is not locked.
 */
typedef struct HlCodeOwners HlCodeOwners;

/* `choices` are the user's: each is '+' for mine or '-' for others', then a folder, a namespace or
 * a module. The last that fits wins. It may be NULL. */
HlCodeOwners *hl_code_owners_new(const HlProfile *profile, const char *const *choices);
void hl_code_owners_free(HlCodeOwners *self);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HlCodeOwners, hl_code_owners_free)

/* Adds a choice to the user's file, for all rules that are made later. NULL forgets them all. */
bool hl_code_owners_remember(const char *choice, GError **error);

/* `file` is one in which it has code, or NULL. */
bool hl_code_owners_is_mine(HlCodeOwners *self, const HlFunction *function, const char *file);

/* For when nothing is the user's: whether the function is of a main program. */
bool hl_code_owners_is_of_program(const HlCodeOwners *self, const HlFunction *function);

/* Whether Rust's #[derive] wrote it, as far as its source is at hand. */
bool hl_code_owners_is_derived(HlCodeOwners *self, const HlFunction *function);
