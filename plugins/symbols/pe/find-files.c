/* See find-files.h. A file that the user picked is offered to both searches, and each passes over
 * the other's kind in silence. */
#include "find-files.h"

#include <glib/gi18n-lib.h>
#include <glib/gstdio.h>

enum {
    TIME_STAMP_DIGITS = 8,
};

HlCursor read_head(HlSource *source, uint8_t buffer[HEAD_BYTES])
{
    int64_t got = hl_source_read(source, 0, buffer, HEAD_BYTES, NULL);
    return hl_cursor(buffer, MAX(got, 0));
}

bool judge_file(HlSymbolSearch *search, const char *place, const GError *error,
                const char *mismatch)
{
    if (error)
        hl_symbol_search_report(search, place, HL_PLACE_UNUSABLE, error->message);
    else
        hl_symbol_search_report(search, place, mismatch ? HL_PLACE_MISMATCH : HL_PLACE_USED,
                                mismatch);
    return !error && !mismatch;
}

char *compare_debug_ids(const char *actual, const char *wanted)
{
    if (!actual)
        return g_strdup_printf(_("It has no PDB id, but %s is needed."), wanted);
    if (g_ascii_strcasecmp(actual, wanted) != 0)
        return g_strdup_printf(_("Its PDB id is %s, but %s is needed."), actual, wanted);
    return NULL;
}

static char *compare_build_ids(const char *actual, const char *wanted)
{
    if (g_ascii_strcasecmp(actual, wanted) != 0)
        return g_strdup_printf(_("Its build id is %s, but %s is needed."), actual, wanted);
    return NULL;
}

/* --- The PDB --- */

typedef struct {
    HlSymbolSearch *search;
    const char *debug_id;
    PdbFile *found;
} PdbRequest;

static bool accept_pdb(HlSource *source, const char *place, void *data)
{
    PdbRequest *request = data;
    uint8_t head[HEAD_BYTES];
    if (has_magic(read_head(source, head), DOS_MAGIC))
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(PdbFile) file = pdb_file_open(source, &error);
    g_autofree char *mismatch = file ? compare_debug_ids(file->debug_id, request->debug_id) : NULL;
    if (judge_file(request->search, place, error, mismatch))
        request->found = g_steal_pointer(&file);
    return request->found != NULL;
}

/* Paths may be in either system's syntax. */
static const char *get_last_part(const char *path)
{
    const char *part = path + strlen(path);
    while (part > path && !strchr("/\\", part[-1]))
        part--;
    return part;
}

char *dup_path_beside(const char *neighbour, const char *path)
{
    g_autofree char *folder = g_strndup(neighbour, get_last_part(neighbour) - neighbour);
    return g_strconcat(folder, get_last_part(path), NULL);
}

/* The name that linkers choose by default. */
static char *guess_pdb_name(const char *binary_path)
{
    const char *name = get_last_part(binary_path);
    const char *dot = strrchr(name, '.');
    return g_strdup_printf("%.*s.pdb", (int)(dot ? (size_t)(dot - name) : strlen(name)), name);
}

PdbFile *find_pdb(HlSymbolSearch *search, const PeFile *binary)
{
    const HlModule *module = hl_symbol_search_get_module(search);
    PdbRequest request = {search, binary ? binary->debug_id : module->debug_id};
    const char *recorded = binary ? binary->debug_path : module->debug_path;
    /* MinGW's linkers write an id with an empty path, and no PDB. */
    if (!request.debug_id || (binary && !*recorded))
        return NULL;
    g_autofree char *path =
        recorded && *recorded ? g_strdup(recorded) : guess_pdb_name(module->path);
    const char *binary_path = binary ? hl_source_get_path(binary->source) : NULL;
    g_autofree char *beside = dup_path_beside(binary_path ? binary_path : module->path, path);
    g_autofree char *key = g_ascii_strup(request.debug_id, -1);
    hl_symbol_search_find(search, &(HlWantedFile){
                                      .size = sizeof(HlWantedFile),
                                      .store = HL_STORE_MICROSOFT,
                                      .name = path,
                                      .key = key,
                                      .recorded_paths = (const char *[]){beside, path, NULL},
                                      .accept = accept_pdb,
                                      .data = &request,
                                  });
    return request.found;
}

/* --- The binary --- */

typedef struct {
    HlSymbolSearch *search;
    PeFile *found;
} BinaryRequest;

const char *find_sign_of_change(const HlModule *module, const PeFile *file)
{
    /* A trace states the machine's architecture, and Windows on ARM also runs x86 programs. */
    if (module->architecture && g_str_has_prefix(module->architecture, "x86") &&
        (file->machine == MACHINE_ARM || file->machine == MACHINE_ARM64))
        return _("It is for another kind of processor.");
    const char *path = hl_source_get_path(file->source);
    GStatBuf status;
    if (module->recorded_at && path && g_stat(path, &status) == 0 &&
        status.st_mtime > module->recorded_at)
        return _("It was modified after the recording, and the trace has no build id to check.");
    return NULL;
}

/* Reproducible builds may share a time stamp, so the PDB's id counts too. */
static char *find_mismatch(const HlModule *module, const PeFile *file)
{
    if (!module->build_id && !module->debug_id)
        return g_strdup(find_sign_of_change(module, file));
    char *reason = module->build_id ? compare_build_ids(file->build_id, module->build_id) : NULL;
    if (!reason && module->debug_id && (file->debug_id || !module->build_id))
        reason = compare_debug_ids(file->debug_id, module->debug_id);
    return reason;
}

static bool accept_binary(HlSource *source, const char *place, void *data)
{
    BinaryRequest *request = data;
    uint8_t head[HEAD_BYTES];
    if (msf_is_pdb(read_head(source, head)))
        return false;
    g_autoptr(GError) error = NULL;
    g_autoptr(PeFile) file = pe_file_open(source, &error);
    g_autofree char *mismatch =
        file ? find_mismatch(hl_symbol_search_get_module(request->search), file) : NULL;
    if (judge_file(request->search, place, error, mismatch))
        request->found = g_steal_pointer(&file);
    return request->found != NULL;
}

PeFile *find_binary(HlSymbolSearch *search)
{
    const HlModule *module = hl_symbol_search_get_module(search);
    BinaryRequest request = {search};
    /* Servers want the time stamp in upper case, and the size in lower. */
    g_autofree char *key = g_strdup(module->build_id);
    for (size_t i = 0; key && key[i] && i < TIME_STAMP_DIGITS; i++)
        key[i] = g_ascii_toupper(key[i]);
    hl_symbol_search_find(search, &(HlWantedFile){
                                      .size = sizeof(HlWantedFile),
                                      .store = HL_STORE_MICROSOFT,
                                      .name = module->path,
                                      .key = key,
                                      .recorded_paths = (const char *[]){module->path, NULL},
                                      .accept = accept_binary,
                                      .data = &request,
                                  });
    return request.found;
}
