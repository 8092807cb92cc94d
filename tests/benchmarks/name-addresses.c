/* Names the addresses on standard input, and prints them much as llvm-symbolizer does.
 *
 * Usage: name-addresses WINDOWS_BINARY, with its PDB beside it. */
#include "../symbols/lookup.h"

#include <stdio.h>

int main(int argc, char **argv)
{
    g_return_val_if_fail(argc == 2, 2);
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (char line[32]; fgets(line, sizeof line, stdin);) {
        uint64_t address = g_ascii_strtoull(line, NULL, 0);
        g_array_append_val(addresses, address);
    }
    g_autofree char *folder = g_path_get_dirname(argv[1]);
    g_autofree char *name = g_path_get_basename(argv[1]);
    g_autoptr(HlSymbols) symbols =
        look_up((HlModule){.path = name, .address_kind = HL_ADDRESS_RELATIVE}, folder,
                (const uint64_t *)addresses->data, addresses->len);
    for (HlFrameId frame = 0; frame < addresses->len; frame++) {
        uint32_t count = 0;
        const HlLocation *chain = hl_symbols_get_chain(symbols, frame, &count);
        while (count-- > 0)
            printf("%s\n%s:%u:0\n", get_function(symbols, &chain[count])->name,
                   chain[count].file ? chain[count].file : "??", chain[count].line);
        putchar('\n');
    }
    return 0;
}
