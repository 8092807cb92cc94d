/* See find-files.h. The search goes on until it has both the code and the debugging information.
 * docs/symbols.md lists the places. */
#include "find-files.h"

#include "build-id.h"
#include "identity.h"

#include <glib/gi18n-lib.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#define SYSTEM_DEBUG_FOLDER "/usr/lib/debug"

typedef struct {
    HlSymbolSearch *search;
    const char *const *folders;
    ModuleFiles *files;
    Identity identity;
    GHashTable *tried; /* paths */
    bool needs_code;
    bool wants_supplement; /* the second stage, in which `identity` is that of the dwz file */
} Finder;

void report_failure(HlSymbolSearch *search, const char *place, const GError *error)
{
    if (g_error_matches(error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND))
        hl_symbol_search_report(search, place, HL_PLACE_ABSENT, NULL);
    else
        hl_symbol_search_report(search, place, HL_PLACE_UNUSABLE, error->message);
}

static bool is_done(const Finder *finder)
{
    const ModuleFiles *files = finder->files;
    if (g_cancellable_is_cancelled(hl_symbol_search_get_cancellable(finder->search)))
        return true;
    if (finder->wants_supplement)
        return files->supplement != NULL;
    return files->dwarf && (files->binary || !finder->needs_code);
}

static bool fill_role(ElfFile **role, ElfFile *file, bool is_fit)
{
    if (*role || !is_fit)
        return false;
    *role = elf_file_ref(file);
    return true;
}

static bool consider(Finder *finder, ElfFile *file)
{
    if (!identity_check(&finder->identity, file, finder->search))
        return false;
    ModuleFiles *files = finder->files;
    bool used = false;
    if (finder->wants_supplement) {
        used = fill_role(&files->supplement, file, true);
    } else {
        used |= fill_role(&files->binary, file, elf_file_has_code(file));
        used |= fill_role(&files->symbols, file, elf_find_section(file->elf, ".symtab", NULL));
        used |= fill_role(&files->dwarf, file, elf_file_has_dwarf(file));
    }
    if (files->binary == file)
        identity_learn(&finder->identity, file);
    hl_symbol_search_report(finder->search, file->path, used ? HL_PLACE_USED : HL_PLACE_UNUSABLE,
                            used ? NULL : _("It has no debugging information."));
    return used;
}

/* Tries the path that the parts make up. */
G_GNUC_NULL_TERMINATED static void try_path(Finder *finder, const char *first, ...)
{
    if (is_done(finder))
        return;
    va_list parts;
    va_start(parts, first);
    g_autofree char *whole = g_build_filename_valist(first, &parts);
    va_end(parts);
    g_autofree char *reachable = hl_path_dup_reachable(whole);
    g_autofree char *path = follow_links_in_folders(finder->folders, reachable);
    if (!g_hash_table_add(finder->tried, g_strdup(path)))
        return;
    g_autoptr(GError) error = NULL;
    g_autoptr(ElfFile) file = elf_file_open(path, &error);
    if (file)
        consider(finder, file);
    else
        report_failure(finder->search, path, error);
}

static bool accept_file(HlSource *source, const char *place, void *data)
{
    Finder *finder = data;
    const char *path = hl_source_get_path(source);
    if (!path || !g_hash_table_add(finder->tried, g_strdup(path)))
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(ElfFile) file = elf_file_open(path, &error);
    if (!file)
        report_failure(finder->search, place, error);
    return file && consider(finder, file);
}

/* The files that the user located, and those of debuginfod. */
static void ask_core(Finder *finder)
{
    const ModuleFiles *files = finder->files;
    g_autofree char *key = build_id_dup_unpadded(finder->identity.build_id);
    HlWantedFile wanted = {sizeof wanted, HL_STORE_DEBUGINFOD, "executable", key,
                           NULL,          accept_file,         finder};
    if (!is_done(finder) && finder->needs_code && !files->binary)
        hl_symbol_search_find(finder->search, &wanted);
    wanted.name = "debuginfo";
    if (!is_done(finder) && (finder->wants_supplement || !files->dwarf))
        hl_symbol_search_find(finder->search, &wanted);
}

/* An entry is a file or, in perf's cache, a folder. Debug packages add ".debug" to its name. */
static void try_build_id_folder(Finder *finder, const char *folder, bool is_perf_cache)
{
    g_autofree char *reachable = hl_path_dup_reachable(folder);
    g_auto(GStrv) entries = build_id_list_paths(reachable, finder->identity.build_id);
    for (char **entry = entries; *entry; entry++) {
        g_autofree char *place = follow_links_in_folders(finder->folders, *entry);
        if (g_file_test(place, G_FILE_TEST_IS_DIR)) {
            bool is_vdso = g_str_equal(finder->identity.module->path, "[vdso]");
            if (!finder->files->binary)
                try_path(finder, *entry, is_vdso ? "vdso" : "elf", NULL);
            try_path(finder, *entry, "debug", NULL);
        } else if (is_perf_cache || g_file_test(place, G_FILE_TEST_EXISTS)) {
            try_path(finder, *entry, NULL);
        }
        g_autofree char *debug = g_strconcat(*entry, ".debug", NULL);
        if (!is_perf_cache)
            try_path(finder, debug, NULL);
    }
}

static void try_by_build_id(Finder *finder)
{
    g_auto(GStrv) caches = build_id_list_caches(finder->folders);
    for (char **cache = caches; *cache; cache++)
        try_build_id_folder(finder, *cache, true);
    for (const char *const *folder = finder->folders; *folder; folder++) {
        g_autofree char *plain = g_build_filename(*folder, SYSTEM_DEBUG_FOLDER, NULL);
        g_autofree char *as_root = follow_links_in_folders(finder->folders, plain);
        try_build_id_folder(finder, *folder, false);
        if (g_file_test(as_root, G_FILE_TEST_IS_DIR))
            try_build_id_folder(finder, as_root, false);
    }
    try_build_id_folder(finder, SYSTEM_DEBUG_FOLDER, false);
}

/* A link in a root stays inside it. Where that leads nowhere, the folder may be an ordinary one,
 * and the link is followed as it stands if an id or a checksum can vouch for the file. */
static char *dup_under_root(const Finder *finder, const char *folder, const char *path)
{
    if (!g_path_is_absolute(path))
        return g_build_filename(folder, path, NULL);
    g_autofree char *rooted = hl_path_dup_under_root(folder, path);
    bool can_check = finder->identity.build_id || finder->identity.has_binary;
    return can_check && !g_file_test(rooted, G_FILE_TEST_EXISTS)
               ? g_build_filename(folder, path, NULL)
               : g_steal_pointer(&rooted);
}

/* Any folder may be a sysroot. Most are not, so those without the path are not reported. */
static void try_under_roots(Finder *finder, const char *path)
{
    for (const char *const *folder = finder->folders; *folder; folder++) {
        g_autofree char *rooted = dup_under_root(finder, *folder, path);
        if (g_file_test(rooted, G_FILE_TEST_EXISTS))
            try_path(finder, rooted, NULL);
    }
}

static void try_in_folders(Finder *finder, const char *path)
{
    g_autofree char *name = g_path_get_basename(path);
    for (const char *const *folder = finder->folders; *folder; folder++) {
        g_autofree char *rooted = dup_under_root(finder, *folder, path);
        try_path(finder, rooted, NULL);
        try_path(finder, *folder, name, NULL);
    }
}

/* The places where GDB looks for a debug file by name. */
static void try_debug_name(Finder *finder, const char *recorded_path)
{
    const Identity *identity = &finder->identity;
    if (!identity->debug_link && !identity->build_id)
        return;
    g_autofree char *usual = g_strconcat(recorded_path, ".debug", NULL);
    g_autofree char *name =
        g_path_get_basename(identity->debug_link ? identity->debug_link : usual);
    g_autofree char *recorded_folder = g_path_get_dirname(recorded_path);
    if (finder->files->binary && finder->files->binary->fd >= 0) {
        g_autofree char *beside = g_path_get_dirname(finder->files->binary->path);
        try_path(finder, beside, name, NULL);
        try_path(finder, beside, ".debug", name, NULL);
    }
    g_autofree char *path = g_build_filename(recorded_folder, name, NULL);
    try_in_folders(finder, path);
    if (g_path_is_absolute(path)) {
        g_autofree char *installed = g_build_filename(SYSTEM_DEBUG_FOLDER, path, NULL);
        try_under_roots(finder, installed);
        try_path(finder, path, NULL);
        try_path(finder, recorded_folder, ".debug", name, NULL);
        try_path(finder, installed, NULL);
    }
}

/* This process has the running kernel's vdso, which ends with its table of sections. */
static void try_own_vdso(Finder *finder)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!header || finder->files->binary)
        return;
    size_t size = header->e_shoff + (size_t)header->e_shnum * header->e_shentsize;
    g_autoptr(ElfFile) file = elf_file_new_from_image(_("The running kernel’s vdso"),
                                                      g_memdup2(header, size), size, NULL);
    if (file)
        consider(finder, file);
}

static void try_binary(Finder *finder)
{
    const char *path = finder->identity.path;
    try_under_roots(finder, path);
    /* Without an id, a folder that the user chose is a better guess than this machine's file. */
    if (g_path_is_absolute(path) && !finder->files->binary &&
        (finder->identity.build_id || identity_has_recorded_inode(&finder->identity)))
        try_path(finder, path, NULL);
    try_by_build_id(finder);
    if (!finder->files->binary || finder->identity.build_id)
        try_in_folders(finder, path);
    if (g_path_is_absolute(path) && (!finder->files->binary || finder->identity.build_id))
        try_path(finder, path, NULL);
    try_by_build_id(finder); /* the binary may have just given the id */
    try_debug_name(finder, path);
}

/* .gnu_debugaltlink holds a path, perhaps relative to the debug file, and then a build id. */
static void find_supplement(Finder *finder)
{
    const ElfFile *dwarf = finder->files->dwarf;
    HlCursor link =
        elf_read_section(dwarf->elf, elf_find_section(dwarf->elf, ".gnu_debugaltlink", NULL));
    const char *path = hl_cursor_string(&link);
    if (link.left == 0)
        return;
    finder->wants_supplement = true;
    g_free(finder->identity.build_id);
    finder->identity.build_id = build_id_from_bytes(link.at, link.left);

    g_autofree char *real_path = realpath(dwarf->path, NULL);
    g_autofree char *beside = g_path_get_dirname(real_path ? real_path : dwarf->path);
    try_path(finder, g_path_is_absolute(path) ? "/" : beside, path, NULL);
    try_by_build_id(finder);
    try_in_folders(finder, path);
    ask_core(finder);
}

static Finder start(ModuleFiles *files, HlSymbolSearch *search)
{
    Finder finder = {.search = search,
                     .folders = hl_symbol_search_get_folders(search),
                     .files = files,
                     .tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL)};
    identity_init(&finder.identity, hl_symbol_search_get_module(search));
    finder.needs_code = finder.identity.module->address_kind == HL_ADDRESS_FILE_OFFSET ||
                        (hl_symbol_search_get_needs(search) & HL_NEEDS_CODE);
    return finder;
}

static void finish(Finder *finder)
{
    ask_core(finder);
    if (finder->files->dwarf && hl_symbol_search_get_needs(finder->search) & HL_NEEDS_NAMES)
        find_supplement(finder);
    identity_clear(&finder->identity);
    g_hash_table_unref(finder->tried);
}

void module_files_find(ModuleFiles *files, HlSymbolSearch *search)
{
    Finder finder = start(files, search);
    if (finder.identity.path[0] == '[') {
        try_by_build_id(&finder);
        if (g_str_equal(finder.identity.path, "[vdso]"))
            try_own_vdso(&finder);
    } else {
        try_binary(&finder);
    }
    finish(&finder);
}

void module_files_find_vmlinux(ModuleFiles *files, HlSymbolSearch *search)
{
    Finder finder = start(files, search);
    try_by_build_id(&finder);
    try_in_folders(&finder, "vmlinux");
    struct utsname system;
    if (uname(&system) == 0) {
        g_autofree char *name = g_strconcat("vmlinux-", system.release, NULL);
        try_path(&finder, SYSTEM_DEBUG_FOLDER, "boot", name, NULL);
        try_path(&finder, SYSTEM_DEBUG_FOLDER, "lib/modules", system.release, "vmlinux", NULL);
        try_path(&finder, "/lib/modules", system.release, "build/vmlinux", NULL);
        try_path(&finder, "/boot", name, NULL);
    }
    finish(&finder);
}

void module_files_clear(ModuleFiles *files)
{
    g_clear_pointer(&files->binary, elf_file_unref);
    g_clear_pointer(&files->symbols, elf_file_unref);
    g_clear_pointer(&files->dwarf, elf_file_unref);
    g_clear_pointer(&files->supplement, elf_file_unref);
}
