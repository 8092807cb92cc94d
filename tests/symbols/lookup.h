/* Looks up addresses in one module, through a small profile. */
#pragma once

#include "support.h"

/* The folder of the files that test_write_file() writes. Profiles count as traces in its "traces".
 */
const char *test_folder(void);

/* Frame i of the result has `addresses[i]`, which must be distinct. `folder` is a symbol folder of
 * the user's, or NULL. */
HlSymbols *look_up(HlModule module, const char *folder, const uint64_t *addresses, size_t count);

/* The same for places in a .NET assembly's IL: a method's token, and below it an offset. */
HlSymbols *look_up_il(HlModule module, const char *folder, const uint64_t *places, size_t count);

/* The function of a link in a frame's chain. */
const HlFunction *get_function(const HlSymbols *symbols, const HlLocation *link);

/* Each frame's chain as "outer>inner", separated by spaces. */
char *spell_frames(const HlSymbols *symbols);

/* The first place with that outcome whose path ends in `suffix`. There must be one. */
const HlPlace *expect_place(const HlSymbols *symbols, const char *suffix, HlPlaceOutcome outcome);

/* Checks the spelling of the addresses that follow it. */
#define assert_names(module, folder, expected, ...)                                                \
    do {                                                                                           \
        const uint64_t addresses_[] = {__VA_ARGS__};                                               \
        g_autoptr(HlSymbols) symbols_ =                                                            \
            look_up(module, folder, addresses_, G_N_ELEMENTS(addresses_));                         \
        g_autofree char *names_ = spell_frames(symbols_);                                          \
        g_assert_cmpstr(names_, ==, expected);                                                     \
    } while (0)
