/* See elf-file.h. */
#include "elf-file.h"

#include "build-id.h"

#include <archive.h>
#include <elfutils/libdwelf.h>
#include <errno.h>
#include <fcntl.h>
#include <glib/gi18n-lib.h>
#include <libdeflate.h>
#include <unistd.h>

enum {
    MAX_UNPACKED_BYTES = 512 << 20,
    UNPACK_PIECE = 256 << 10,
    MAX_DEFLATE_RATIO = 1032,
    STRING_PIECE = 512,
    MAX_SEGMENTS = 256, /* linkers make fewer than ten */
};

static int fail_with_errno(GError **error)
{
    int code = errno == ENOTDIR ? ENOENT : errno;
    g_set_error(error, G_IO_ERROR, g_io_error_from_errno(code), _("It cannot be read: %s."),
                g_strerror(code));
    return -1;
}

int open_regular_file(const char *path, struct stat *status, GError **error)
{
    /* Merely opening a device can have effects, so look first. */
    if (stat(path, status) != 0)
        return fail_with_errno(error);
    /* Files in /proc claim to be regular and empty, and some of them block. */
    if (S_ISREG(status->st_mode) && status->st_size == 0) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED, _("It is empty."));
        return -1;
    }
    if (S_ISREG(status->st_mode)) {
        int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
        if (fd < 0)
            return fail_with_errno(error);
        if (fstat(fd, status) == 0 && S_ISREG(status->st_mode))
            return fd;
        close(fd);
    }
    g_set_error_literal(error, G_IO_ERROR, G_IO_ERROR_NOT_REGULAR_FILE,
                        _("It is not a regular file."));
    return -1;
}

static struct archive *new_unpacker(void)
{
    struct archive *archive = archive_read_new();
    archive_read_support_filter_gzip(archive);
    archive_read_support_filter_xz(archive);
    archive_read_support_filter_zstd(archive);
    archive_read_support_format_raw(archive);
    return archive;
}

/* Reads an opened unpacker to its end, and frees it. Returns NULL on failure. */
static void *unpack(struct archive *archive, int opened, size_t *size)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    struct archive_entry *entry = NULL;
    bool ready = opened == ARCHIVE_OK && archive_read_next_header(archive, &entry) == ARCHIVE_OK;
    la_ssize_t got = ready ? 1 : -1;
    for (*size = 0; got > 0 && *size < MAX_UNPACKED_BYTES; *size += MAX(got, 0)) {
        g_byte_array_set_size(bytes, *size + UNPACK_PIECE);
        got = archive_read_data(archive, bytes->data + *size, UNPACK_PIECE);
    }
    archive_read_free(archive);
    return got == 0 ? g_byte_array_steal(bytes, NULL) : NULL;
}

static ElfFile *file_new(const char *path, int fd)
{
    static gsize started;
    if (g_once_init_enter(&started)) {
        elf_version(EV_CURRENT);
        g_once_init_leave(&started, 1);
    }
    ElfFile *file = g_rc_box_new0(ElfFile);
    file->path = g_strdup(path);
    file->fd = fd;
    file->segments = g_array_new(FALSE, FALSE, sizeof(GElf_Phdr));
    file->unpacked = g_ptr_array_new_with_free_func(g_free);
    return file;
}

static bool read_headers(ElfFile *file, GError **error)
{
    if (!file->elf || !gelf_getehdr(file->elf, &file->header) || file->header.e_type == ET_CORE) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_UNKNOWN_FORMAT,
                            _("It is not an ELF program or library."));
        return false;
    }
    if (!elf_nextscn(file->elf, NULL)) {
        g_set_error_literal(error, HL_ERROR, HL_ERROR_DAMAGED,
                            _("Its table of sections was removed, or the file is cut short."));
        return false;
    }
    GElf_Phdr segment;
    for (int i = 0; i < MAX_SEGMENTS && gelf_getphdr(file->elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD)
            g_array_append_val(file->segments, segment);
    }
    const void *id = NULL;
    ssize_t id_size = dwelf_elf_gnu_build_id(file->elf, &id);
    if (id_size > 0)
        file->build_id = build_id_from_bytes(id, (size_t)id_size);
    return true;
}

ElfFile *elf_file_open(const char *path, GError **error)
{
    g_autoptr(ElfFile) file = file_new(path, -1);
    file->fd = open_regular_file(path, &file->status, error);
    if (file->fd < 0)
        return NULL;
    file->elf = elf_begin(file->fd, ELF_C_READ, NULL);
    /* In perf's cache, the module's name is that of a folder further up. */
    if (elf_kind(file->elf) != ELF_K_ELF &&
        (strstr(path, ".ko.") || g_str_has_suffix(path, "/elf"))) {
        size_t size = 0;
        struct archive *archive = new_unpacker();
        file->image = unpack(archive, archive_read_open_fd(archive, file->fd, UNPACK_PIECE), &size);
        elf_end(file->elf);
        file->elf = file->image ? elf_memory(file->image, size) : NULL;
    }
    return read_headers(file, error) ? g_steal_pointer(&file) : NULL;
}

ElfFile *elf_file_new_from_image(const char *label, void *image, size_t size, GError **error)
{
    g_autoptr(ElfFile) file = file_new(label, -1);
    file->image = image;
    file->elf = elf_memory(image, size);
    return read_headers(file, error) ? g_steal_pointer(&file) : NULL;
}

ElfFile *elf_file_open_debugdata(ElfFile *file)
{
    HlCursor packed =
        elf_read_section(file->elf, elf_find_section(file->elf, ".gnu_debugdata", NULL));
    if (packed.left == 0)
        return NULL;
    size_t size = 0;
    struct archive *archive = new_unpacker();
    void *image = unpack(archive, archive_read_open_memory(archive, packed.at, packed.left), &size);
    return image ? elf_file_new_from_image(file->path, image, size, NULL) : NULL;
}

static void file_clear(void *data)
{
    ElfFile *file = data;
    elf_end(file->elf);
    if (file->fd >= 0)
        close(file->fd);
    g_array_unref(file->segments);
    g_ptr_array_unref(file->unpacked);
    g_free(file->image);
    g_free(file->build_id);
    g_free(file->path);
}

ElfFile *elf_file_ref(ElfFile *file)
{
    return g_rc_box_acquire(file);
}

void elf_file_unref(ElfFile *file)
{
    g_rc_box_release_full(file, file_clear);
}

const char *elf_describe_section(Elf *elf, Elf_Scn *section, GElf_Shdr *header)
{
    size_t names = 0;
    *header = (GElf_Shdr){0};
    if (!gelf_getshdr(section, header) || elf_getshdrstrndx(elf, &names) != 0)
        return "";
    const char *name = elf_strptr(elf, names, header->sh_name);
    return name ? name : "";
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    GElf_Shdr unwanted;
    header = header ? header : &unwanted;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (g_str_equal(elf_describe_section(elf, section, header), name) &&
            header->sh_type != SHT_NOBITS)
            return section;
    }
    return NULL;
}

HlCursor elf_read_section(Elf *elf, Elf_Scn *section)
{
    const Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
    HlCursor cursor = data && data->d_buf ? hl_cursor(data->d_buf, data->d_size) : hl_cursor("", 0);
    cursor.big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;
    return cursor;
}

/* Returns NULL unless the bytes expand to exactly `size`. */
static void *inflate_exactly(HlCursor packed, uint64_t size)
{
    g_autofree void *plain =
        size / MAX_DEFLATE_RATIO <= packed.left && size <= SIZE_MAX ? g_try_malloc(size) : NULL;
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bool is_whole = plain && inflater &&
                    libdeflate_zlib_decompress(inflater, packed.at, packed.left, plain, size,
                                               NULL) == LIBDEFLATE_SUCCESS;
    libdeflate_free_decompressor(inflater);
    return is_whole ? g_steal_pointer(&plain) : NULL;
}

/* Debug packages use zlib's format, which libdeflate unpacks three times as fast as libelf. */
void elf_file_unpack_section(const ElfFile *file, Elf_Scn *section)
{
    GElf_Shdr header;
    GElf_Chdr packing;
    if (g_str_has_prefix(elf_describe_section(file->elf, section, &header), ".zdebug_"))
        elf_compress_gnu(section, 0, 0);
    if (!(header.sh_flags & SHF_COMPRESSED) || !gelf_getchdr(section, &packing))
        return;
    if (packing.ch_type != ELFCOMPRESS_ZLIB) {
        elf_compress(section, 0, 0);
        return;
    }
    HlCursor packed = elf_read_section(file->elf, section);
    hl_cursor_take(&packed, gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
    Elf_Data plain = {inflate_exactly(packed, packing.ch_size), ELF_T_BYTE, EV_CURRENT,
                      packing.ch_size, .d_align = 1};
    Elf_Data *raw = elf_rawdata(section, NULL);
    g_ptr_array_add(file->unpacked, plain.d_buf);
    if (!plain.d_buf || !raw)
        return;
    *raw = *elf_getdata(section, NULL) = plain; /* versions of libdw differ in which they read */
    header.sh_flags &= ~(uint64_t)SHF_COMPRESSED;
    header.sh_size = plain.d_size;
    gelf_update_shdr(section, &header);
}

bool elf_strings_open(ElfStrings *strings, const ElfFile *file, size_t index)
{
    *strings = (ElfStrings){file, index};
    return gelf_getshdr(elf_getscn(file->elf, index), &strings->header) &&
           strings->header.sh_type == SHT_STRTAB;
}

void elf_strings_read(const ElfStrings *strings, uint64_t offset, size_t limit, GString *text)
{
    const GElf_Shdr *header = &strings->header;
    g_string_truncate(text, 0);
    if (strings->file->image || (header->sh_flags & SHF_COMPRESSED)) {
        const char *found = elf_strptr(strings->file->elf, strings->index, offset);
        if (found)
            g_string_append_len(text, found, (gssize)strnlen(found, limit));
        return;
    }
    while (offset < header->sh_size) {
        char piece[STRING_PIECE];
        uint64_t place = MIN(header->sh_offset + offset, INT64_MAX);
        ssize_t got = pread(strings->file->fd, piece, MIN(sizeof piece, header->sh_size - offset),
                            (off_t)place);
        if (got <= 0)
            break;
        size_t length = strnlen(piece, MIN((size_t)got, limit - text->len));
        g_string_append_len(text, piece, (gssize)length);
        if (length < (size_t)got)
            return;
        offset += length;
    }
    g_string_truncate(text, 0);
}

bool elf_section_is_code(const GElf_Shdr *header)
{
    return (header->sh_flags & SHF_ALLOC) && (header->sh_flags & SHF_EXECINSTR);
}

bool elf_file_has_code(const ElfFile *file)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && elf_section_is_code(&header) &&
            header.sh_type != SHT_NOBITS)
            return true;
    }
    return false;
}

bool elf_file_has_dwarf(const ElfFile *file)
{
    return elf_find_section(file->elf, ".debug_info", NULL) ||
           elf_find_section(file->elf, ".zdebug_info", NULL);
}

uint64_t elf_file_get_code_start(const ElfFile *file)
{
    uint64_t start = UINT64_MAX;
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        if (gelf_getshdr(section, &header) && elf_section_is_code(&header))
            start = MIN(start, header.sh_addr);
    }
    return start;
}

uint64_t elf_file_get_base(const ElfFile *file)
{
    /* The format requires ascending order. */
    return file->segments->len ? g_array_index(file->segments, GElf_Phdr, 0).p_vaddr : 0;
}

bool elf_file_offset_to_address(const ElfFile *file, uint64_t offset, uint64_t *address)
{
    for (guint i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        if (offset >= segment->p_offset && offset - segment->p_offset < segment->p_filesz) {
            *address = offset - segment->p_offset + segment->p_vaddr;
            return true;
        }
    }
    return false;
}

size_t elf_file_read_loaded(const ElfFile *file, uint64_t address, void *buffer, size_t size)
{
    for (guint i = 0; i < file->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(file->segments, GElf_Phdr, i);
        uint64_t skipped = address - segment->p_vaddr;
        uint64_t offset = segment->p_offset + skipped;
        if (skipped >= segment->p_filesz || offset > INT64_MAX)
            continue;
        size = MIN(size, segment->p_filesz - skipped);
        if (!file->image) {
            ssize_t got = pread(file->fd, buffer, size, (off_t)offset);
            return (size_t)MAX(got, 0);
        }
        size_t length = 0;
        const char *image = elf_rawfile(file->elf, &length);
        size = image && offset < length ? MIN(size, length - offset) : 0;
        if (size > 0)
            memcpy(buffer, image + offset, size);
        return size;
    }
    return 0;
}

const char *elf_file_get_architecture(const ElfFile *file)
{
    switch (file->header.e_machine) {
    case EM_X86_64:
        return "x86_64";
    case EM_386:
        return "x86";
    case EM_AARCH64:
        return "arm64";
    case EM_ARM:
        return "arm";
    default:
        return NULL;
    }
}
