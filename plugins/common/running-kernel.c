/* See this-machine.h. */
#include "this-machine.h"

#include <hotloupe/cursor.h>

#include <glib/gstdio.h>

#ifdef __linux__
#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <time.h>

bool running_kernel_describe(RunningKernel *kernel)
{
    struct utsname system;
    struct timespec since_boot;
    if (uname(&system) != 0 || clock_gettime(CLOCK_BOOTTIME, &since_boot) != 0)
        return false;
    g_strlcpy(kernel->release, system.release, sizeof kernel->release);
    kernel->booted_at = g_get_real_time() / G_USEC_PER_SEC - since_boot.tv_sec;
    kernel->suspended_seconds = since_boot.tv_sec - g_get_monotonic_time() / G_USEC_PER_SEC;
    return true;
}

static char *dup_noted_id(const void *bytes, size_t size)
{
    HlCursor notes = hl_cursor(bytes, size);
    notes.big_endian = G_BYTE_ORDER == G_BIG_ENDIAN;
    while (notes.left > 0) {
        uint64_t owner_size = hl_cursor_u32(&notes);
        uint64_t id_size = hl_cursor_u32(&notes);
        uint32_t type = hl_cursor_u32(&notes);
        const uint8_t *owner = hl_cursor_take(&notes, (owner_size + 3) / 4 * 4);
        const uint8_t *id = hl_cursor_take(&notes, (id_size + 3) / 4 * 4);
        if (!owner || !id || type != NT_GNU_BUILD_ID || owner_size != sizeof ELF_NOTE_GNU ||
            memcmp(owner, ELF_NOTE_GNU, owner_size) != 0)
            continue;
        GString *hex = g_string_new(NULL);
        for (uint64_t i = 0; i < id_size; i++)
            g_string_append_printf(hex, "%02x", id[i]);
        return g_string_free(hex, FALSE);
    }
    return NULL;
}

char *running_kernel_dup_build_id(const char *module)
{
    g_autofree char *path =
        module ? g_build_filename("/sys/module", module, "notes/.note.gnu.build-id", NULL)
               : g_strdup("/sys/kernel/notes");
    g_autofree char *bytes = NULL;
    size_t size = 0;
    return g_file_get_contents(path, &bytes, &size, NULL) ? dup_noted_id(bytes, size) : NULL;
}

char *running_kernel_dup_vdso_id(void)
{
    const char *image = (const char *)getauxval(AT_SYSINFO_EHDR);
    if (!image)
        return NULL;
    const ElfW(Ehdr) *header = (const void *)image;
    const ElfW(Phdr) *segments = (const void *)(image + header->e_phoff);
    char *id = NULL;
    for (unsigned i = 0; i < header->e_phnum && !id; i++) {
        if (segments[i].p_type == PT_NOTE)
            id = dup_noted_id(image + segments[i].p_offset, segments[i].p_filesz);
    }
    return id;
}

/* The kernel writes its list as it is read, so this stops at the symbol. */
uint64_t running_kernel_find_symbol(const char *name)
{
    FILE *list = g_fopen("/proc/kallsyms", "re");
    if (!list)
        return 0;
    g_autofree char *ending = g_strconcat(" ", name, "\n", NULL);
    uint64_t address = 0;
    for (char line[1024]; fgets(line, sizeof line, list);) {
        if (g_str_has_suffix(line, ending)) {
            address = g_ascii_strtoull(line, NULL, 16);
            break;
        }
    }
    (void)fclose(list);
    return address;
}

#else

bool running_kernel_describe(RunningKernel *kernel)
{
    return false;
}

char *running_kernel_dup_build_id(const char *module)
{
    return NULL;
}

char *running_kernel_dup_vdso_id(void)
{
    return NULL;
}

uint64_t running_kernel_find_symbol(const char *name)
{
    return 0;
}

#endif
