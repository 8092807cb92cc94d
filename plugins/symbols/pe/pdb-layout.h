/* The layout of a PDB's container and streams, after the documents of Microsoft's pdb-rs. A field's
 * name stands for its offset. The records inside the streams are in codeview-layout.h. */
#pragma once

#define MSF_MAGIC "Microsoft C/C++ MSF 7.00\r\n\032DS"
#define OLD_MSF_MAGIC "Microsoft C/C++ program database"
#define MSFZ_MAGIC "Microsoft MSFZ Container"
#define PORTABLE_PDB_MAGIC "BSJB"

/* The superblock lists the pages of a list of the directory's pages. The directory holds the
 * number of streams, the size of each, and then the pages of each. All are 32-bit numbers. */
enum {
    MSF_PAGE_SIZE = 32,
    MSF_PAGE_COUNT = 40,
    MSF_DIRECTORY_SIZE = 44,
    MSF_MAP_PAGES = 52,

    MSF_MIN_PAGE_BYTES = 512,
    MSF_MAX_PAGE_BYTES = 65536,
};
#define MSF_NIL_SIZE UINT32_MAX

enum {
    STREAM_INFO = 1,
    STREAM_TYPES = 2,
    STREAM_DBI = 3,
    STREAM_IDS = 4,
    STREAM_NONE = 0xffff,
};

enum {
    INFO_VERSION = 0,
    INFO_AGE = 8,
    INFO_GUID = 12,
    INFO_STREAM_NAMES = 28,

    FIRST_VERSION_WITH_GUID = 20000404,
};

#define STRINGS_STREAM_NAME "/names"
enum {
    STRINGS_HEADER_BYTES = 12,
};

/* The header of the DBI stream. Its parts follow in the order of their sizes here. */
enum {
    DBI_SIGNATURE = 0,
    DBI_AGE = 8,
    DBI_PUBLICS_STREAM = 16,
    DBI_RECORDS_STREAM = 20,
    DBI_MODULES_SIZE = 24,
    DBI_CONTRIBUTIONS_SIZE = 28,
    DBI_SECTION_MAP_SIZE = 32,
    DBI_SOURCES_SIZE = 36,
    DBI_TYPE_SERVERS_SIZE = 40,
    DBI_EDIT_AND_CONTINUE_SIZE = 52,
    DBI_EXTRAS_SIZE = 48,
    DBI_MACHINE = 58,
    DBI_HEADER_BYTES = 64,
};
#define SIGNATURE_DBI UINT32_MAX

/* A module, which is one object file. Two names follow, and padding. Its stream holds a signature
 * and symbols, obsolete lines, and then subsections. */
enum {
    MODULE_STREAM = 34,
    MODULE_SYMBOLS_SIZE = 36,
    MODULE_OLD_LINES_SIZE = 40,
    MODULE_SUBSECTIONS_SIZE = 44,
    MODULE_BYTES = 64,

    MODULE_SIGNATURE_BYTES = 4,
};

/* A piece of a section that came from one module. A 32-bit version precedes the first. */
enum {
    CONTRIBUTION_SECTION = 0,
    CONTRIBUTION_OFFSET = 4,
    CONTRIBUTION_SIZE = 8,
    CONTRIBUTION_MODULE = 16,
    CONTRIBUTION_BYTES = 28,
    CONTRIBUTION_2_BYTES = 32,
};
#define CONTRIBUTIONS_VERSION_2 (0xeffe0000 + 20140516)

enum {
    SECTION_MAP_HEADER_BYTES = 4,

    SEGMENT_FLAGS = 0,
    SEGMENT_SIZE = 16,
    SEGMENT_BYTES = 20,

    SEGMENT_IS_EXECUTABLE = 0x4,
    SEGMENT_IS_ABSOLUTE = 0x200,
};

/* The "optional debug header": the numbers of further streams. */
enum {
    EXTRA_OMAP_TO_ORIGINAL = 6,
    EXTRA_SECTIONS = 10,
    EXTRA_ORIGINAL_SECTIONS = 20,
};

/* A row holds up to the next. Code that was added has the target 0. */
enum {
    OMAP_SOURCE = 0,
    OMAP_TARGET = 4,
    OMAP_BYTES = 8,
};

/* A hash table follows the header, and then the offsets of the records in order of address. */
enum {
    PUBLICS_HASH_SIZE = 0,
    PUBLICS_ORDER_SIZE = 4,
    PUBLICS_HEADER_BYTES = 28,
};

/* The header of the streams of types and of ids. */
enum {
    TYPES_HEADER_SIZE = 4,
    TYPES_FIRST_INDEX = 8,
    TYPES_END_INDEX = 12,
    TYPES_HASH_STREAM = 20,
    TYPES_HINTS_OFFSET = 40, /* in the hash stream: where a record starts, every few kilobytes */
    TYPES_HINTS_SIZE = 44,
    TYPES_HEADER_BYTES = 56,

    HINT_INDEX = 0,
    HINT_OFFSET = 4,
    HINT_BYTES = 8,
};
