/* See identity.h. A build id settles the matter. Without one there are only signs. */
#include "identity.h"

#include "build-id.h"

#include <elfutils/libdwelf.h>
#include <glib/gi18n-lib.h>
#include <linux/magic.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <zlib.h>

#define DELETED_SUFFIX " (deleted)"

void identity_init(Identity *identity, const HlModule *module)
{
    size_t length = strlen(module->path);
    if (g_str_has_suffix(module->path, DELETED_SUFFIX))
        length -= strlen(DELETED_SUFFIX);
    *identity = (Identity){.module = module,
                           .path = g_strndup(module->path, length),
                           .build_id = g_strdup(module->build_id)};
}

void identity_clear(Identity *identity)
{
    g_free(identity->path);
    g_free(identity->build_id);
    g_free(identity->debug_link);
}

void identity_learn(Identity *identity, const ElfFile *binary)
{
    identity->has_binary = true;
    identity->debug_link = g_strdup(dwelf_elf_gnu_debuglink(binary->elf, &identity->debug_crc));
    g_free(identity->build_id);
    identity->build_id = g_strdup(binary->build_id);
}

static bool stat_recorded_path(const Identity *identity, struct stat *status)
{
    g_autofree char *path = hl_path_dup_reachable(identity->path);
    return stat(path, status) == 0;
}

bool identity_has_recorded_inode(const Identity *identity)
{
    struct stat status;
    return stat_recorded_path(identity, &status) && status.st_ino == identity->module->inode;
}

static uint32_t compute_crc(const ElfFile *file)
{
    uint8_t piece[32 << 10];
    uLong crc = 0;
    ssize_t got = 0;
    for (off_t offset = 0; (got = pread(file->fd, piece, sizeof piece, offset)) > 0; offset += got)
        crc = crc32(crc, piece, (uInt)got);
    return (uint32_t)crc;
}

/* A trace states the machine's architecture, and a 64-bit machine also runs 32-bit programs. */
static bool fits_architecture(const char *architecture, unsigned machine)
{
    if (architecture && g_str_has_prefix(architecture, "x86"))
        return machine == EM_X86_64 || machine == EM_386;
    if (architecture && g_str_has_prefix(architecture, "arm"))
        return machine == EM_AARCH64 || machine == EM_ARM;
    return true;
}

/* Whatever path led to it. */
static bool is_at_recorded_path(const Identity *identity, const ElfFile *file)
{
    struct stat status;
    return stat_recorded_path(identity, &status) && status.st_dev == file->status.st_dev &&
           status.st_ino == file->status.st_ino;
}

/* Overlay, network and FUSE file systems may give one file different numbers over time. */
static bool has_lasting_inode(const ElfFile *file)
{
    struct statfs system;
    if (fstatfs(file->fd, &system) != 0)
        return false;
    uint32_t type = (uint32_t)system.f_type;
    return type == EXT4_SUPER_MAGIC || type == XFS_SUPER_MAGIC || type == BTRFS_SUPER_MAGIC ||
           type == F2FS_SUPER_MAGIC || type == TMPFS_MAGIC;
}

/* Why a binary is not the recorded one, when the trace has no build id; or NULL. */
static const char *find_sign_of_change(const Identity *identity, const ElfFile *file)
{
    const HlModule *module = identity->module;
    if (!fits_architecture(module->architecture, file->header.e_machine))
        return _("It is for another kind of processor.");
    if (module->recorded_at && file->status.st_mtime > module->recorded_at)
        return _("It was modified after the recording, and the trace has no build id to check.");
    if (!is_at_recorded_path(identity, file))
        return NULL;
    /* A package manager installs a new file with an old modification time. */
    bool is_newcomer = module->inode && module->inode != file->status.st_ino &&
                       module->recorded_at && file->status.st_ctime > module->recorded_at &&
                       has_lasting_inode(file);
    if (is_newcomer || g_str_has_suffix(module->path, DELETED_SUFFIX))
        return _("It has replaced the recorded file, and the trace has no build id to check.");
    return NULL;
}

bool identity_check(const Identity *identity, const ElfFile *file, HlSymbolSearch *search)
{
    if (identity->build_id) {
        if (build_id_matches(identity->build_id, file->build_id))
            return true;
        build_id_report_mismatch(search, file->path, identity->build_id, file->build_id);
        return false;
    }
    if (file->fd < 0) {
        hl_symbol_search_report(search, file->path, HL_PLACE_UNUSABLE,
                                _("The trace has no build id to check it against."));
        return false;
    }
    g_autofree char *reason = NULL;
    if (identity->has_binary) {
        uint32_t crc = compute_crc(file);
        if (crc != identity->debug_crc)
            reason = g_strdup_printf(_("Its checksum is %08x, but %08x is needed."), crc,
                                     identity->debug_crc);
    } else {
        reason = g_strdup(find_sign_of_change(identity, file));
    }
    if (reason)
        hl_symbol_search_report(search, file->path, HL_PLACE_MISMATCH, reason);
    return !reason;
}
