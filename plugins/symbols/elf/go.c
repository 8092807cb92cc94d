/* See go.h. */
#include "go.h"

#include "elf-symbols.h"

bool go_has_built(const ElfFile *file)
{
    return file && elf_find_section(file->elf, ".go.buildinfo", NULL);
}

GArray *go_list_stack_roots(const ElfFile *file)
{
    /* The first three switch from a goroutine's stack to the thread's own. The others begin that.
     */
    static const char *const names[] = {"runtime.systemstack", "runtime.mcall", "runtime.morestack",
                                        "runtime.mstart", "runtime.rt0_go"};
    GArray *roots = g_array_new(FALSE, FALSE, sizeof(uint64_t));
    for (size_t i = 0; i < G_N_ELEMENTS(names) && go_has_built(file); i++) {
        g_autofree char *suffixed = g_strconcat(names[i], GO_ASSEMBLY_SUFFIX, NULL);
        uint64_t address = 0;
        if (elf_symbols_find_by_name(file, suffixed, &address) ||
            elf_symbols_find_by_name(file, names[i], &address))
            g_array_append_val(roots, address);
    }
    return roots;
}
