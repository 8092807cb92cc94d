/* The layout of a Windows binary, after Microsoft's "PE Format". A field's name stands for its
 * offset, and an address counts from the base of the loaded image. */
#pragma once

#define DOS_MAGIC "MZ"
enum {
    DOS_PE_OFFSET = 60,
    DOS_HEADER_BYTES = 64,
};

/* The signature and the COFF file header. The optional header and the sections' headers follow. */
enum {
    PE_SIGNATURE = 0,
    PE_MACHINE = 4,
    PE_SECTION_COUNT = 6,
    PE_TIME_STAMP = 8,
    PE_SYMBOLS_OFFSET = 12,
    PE_SYMBOL_COUNT = 16,
    PE_OPTIONAL_SIZE = 20,
    PE_HEADER_BYTES = 24,

    SIGNATURE_PE = 0x4550,
};

enum {
    MACHINE_X86 = 0x14c,
    MACHINE_ARM = 0x1c4,
    MACHINE_X64 = 0x8664,
    MACHINE_ARM64 = 0xaa64,
};

enum {
    OPTIONAL_MAGIC = 0,
    OPTIONAL_IMAGE_BASE_64 = 24,
    OPTIONAL_IMAGE_BASE_32 = 28,
    OPTIONAL_IMAGE_SIZE = 56,
    OPTIONAL_DIRECTORIES_32 = 96,
    OPTIONAL_DIRECTORIES_64 = 112,

    MAGIC_64_BIT = 0x20b,
};

typedef enum {
    PE_TABLE_EXPORTS = 0,
    PE_TABLE_IMPORTS = 1,
    PE_TABLE_UNWIND = 3,
    PE_TABLE_DEBUG = 6,
} PeTable;

/* Where one of those tables lies. */
enum {
    DIRECTORY_ADDRESS = 0,
    DIRECTORY_SIZE = 4,
    DIRECTORY_BYTES = 8,
};

enum {
    SECTION_VIRTUAL_SIZE = 8,
    SECTION_ADDRESS = 12,
    SECTION_FILE_SIZE = 16,
    SECTION_FILE_OFFSET = 20,
    SECTION_FLAGS = 36,
    SECTION_BYTES = 40,

    SECTION_IS_EXECUTABLE = 0x20000000,
};

enum {
    DEBUG_TYPE = 12,
    DEBUG_SIZE = 16,
    DEBUG_FILE_OFFSET = 24,
    DEBUG_BYTES = 28,

    DEBUG_TYPE_CODEVIEW = 2,
    DEBUG_TYPE_EMBEDDED_PDB = 17,
};

/* What a CodeView entry of the debug table points to. */
#define PDB_LINK_MAGIC "RSDS"
enum {
    PDB_LINK_GUID = 4,
    PDB_LINK_AGE = 20,
    PDB_LINK_PATH = 24,
};

enum {
    EXPORTS_FUNCTION_COUNT = 20,
    EXPORTS_NAME_COUNT = 24,
    EXPORTS_FUNCTIONS = 28, /* the address of 32-bit addresses */
    EXPORTS_NAMES = 32,     /* the address of 32-bit addresses of strings */
    EXPORTS_ORDINALS = 36,  /* the address of a 16-bit index into the functions for each name */
};

/* One library that is imported from. */
enum {
    IMPORTS_WISHES = 0, /* the address of a list of numbers, or of addresses of names */
    IMPORTS_SLOTS = 16,
    IMPORTS_BYTES = 20,

    IMPORT_NAME = 2,
};
#define IMPORT_IS_BY_NUMBER 0x80000000U

/* A COFF symbol. The strings follow the last one, and begin with their own 32-bit size. */
enum {
    COFF_SHORT_NAME = 0, /* if its first four bytes are zero, the name is among the strings */
    COFF_NAME_OFFSET = 4,
    COFF_VALUE = 8,
    COFF_SECTION = 12,
    COFF_TYPE = 14,
    COFF_CLASS = 16,
    COFF_EXTRA_COUNT = 17, /* records after this one that belong to it */
    COFF_BYTES = 18,

    COFF_SHORT_NAME_BYTES = 8,
    COFF_TYPE_FUNCTION = 0x20,
    COFF_CLASS_EXTERNAL = 2,
};

/* A row of x64's unwind table. */
enum {
    X64_ROW_START = 0,
    X64_ROW_END = 4,
    X64_ROW_INFO = 8,
    X64_ROW_BYTES = 12,

    X64_INFO_IS_ROW = 1, /* with this bit set, it is the address of the parent's row */
};

/* x64's unwind information. If it is chained, the parent's row follows an even number of codes. */
enum {
    X64_INFO_FLAGS = 0,
    X64_INFO_CODE_COUNT = 2,
    X64_INFO_CODES = 4,

    X64_CODE_BYTES = 2,
    X64_IS_CHAINED = 4 << 3,
};

/* A row of ARM's and ARM64's unwind table. Lengths count the smallest instruction. */
enum {
    ARM_ROW_START = 0,
    ARM_ROW_INFO = 4, /* packed into the row, or else its address */
    ARM_ROW_BYTES = 8,

    ARM_IS_THUMB = 1,
    ARM_IS_PACKED = 3,
    ARM_PACKED_LENGTH_SHIFT = 2,
    ARM_PACKED_LENGTH_MASK = 0x7ff,
    ARM_INFO_LENGTH_MASK = 0x3ffff,
};
