/* The layout of CodeView's records, after the documents of Microsoft's pdb-rs and cvinfo.h. A
 * field's name stands for its offset in the record's body. */
#pragma once

/* The size counts the kind and the body. */
enum {
    RECORD_SIZE = 0,
    RECORD_KIND = 2,
    RECORD_BODY = 4,
};

/* --- Symbols --- */

enum {
    S_PUB32 = 0x110e,
    S_LPROC32 = 0x110f,
    S_GPROC32 = 0x1110,
    S_GMANPROC = 0x112a,
    S_LMANPROC = 0x112b,
    S_TRAMPOLINE = 0x112c,
    S_SEPCODE = 0x1132,
    S_LPROC32_ID = 0x1146,
    S_GPROC32_ID = 0x1147,
    S_INLINESITE = 0x114d,
    S_INLINESITE_END = 0x114e,
    S_INLINESITE2 = 0x115d,
};

enum {
    PUBLIC_OFFSET = 4,
    PUBLIC_SECTION = 8,
    PUBLIC_NAME = 10,
};

enum {
    PROCEDURE_SIZE = 12,
    PROCEDURE_TYPE = 24,
    PROCEDURE_TOKEN = 24, /* of a .NET method */
    PROCEDURE_OFFSET = 28,
    PROCEDURE_SECTION = 32,
    PROCEDURE_NAME = 35,
};

/* Code that was split off its function. */
enum {
    SEPCODE_END = 4, /* where its records end in the module's stream */
    SEPCODE_SIZE = 8,
    SEPCODE_OFFSET = 16,
    SEPCODE_PARENT_OFFSET = 20,
    SEPCODE_SECTION = 24,
    SEPCODE_PARENT_SECTION = 26,
};

/* A jump that the linker added. */
enum {
    TRAMPOLINE_SIZE = 2,
    TRAMPOLINE_OFFSET = 4,
    TRAMPOLINE_TARGET_OFFSET = 8,
    TRAMPOLINE_SECTION = 12,
    TRAMPOLINE_TARGET_SECTION = 14,
};

enum {
    SITE_INLINEE = 8,
    SITE_ANNOTATIONS = 12,
    SITE2_ANNOTATIONS = 16,
};

/* An inline site's annotations. Those that are not listed have one operand, about columns. */
enum {
    ANNOTATION_END = 0,
    ANNOTATION_SET_OFFSET = 1,
    ANNOTATION_SET_PART = 2, /* 0 is the function's main part, n its nth S_SEPCODE */
    ANNOTATION_ADVANCE = 3,
    ANNOTATION_SET_LENGTH = 4,
    ANNOTATION_SET_FILE = 5,
    ANNOTATION_ADD_LINES = 6,
    ANNOTATION_ADVANCE_AND_ADD_LINES = 11, /* bytes in the low four bits, lines above them */
    ANNOTATION_LENGTH_AND_ADVANCE = 12,
};

/* --- Types and ids --- */

enum {
    LF_CLASS = 0x1504,
    LF_STRUCTURE = 0x1505,
    LF_UNION = 0x1506,
    LF_ENUM = 0x1507,
    LF_INTERFACE = 0x1519,
    LF_FUNC_ID = 0x1601,
    LF_MFUNC_ID = 0x1602,
    LF_SUBSTR_LIST = 0x1604,
    LF_STRING_ID = 0x1605,
    LF_CLASS2 = 0x1608,
    LF_STRUCTURE2 = 0x1609,
};

/* A number is 16 bits below LF_CHAR, or one of these and then its value. */
enum {
    LF_CHAR = 0x8000,
    LF_SHORT = 0x8001,
    LF_USHORT = 0x8002,
    LF_LONG = 0x8003,
    LF_ULONG = 0x8004,
    LF_QUADWORD = 0x8009,
    LF_UQUADWORD = 0x800a,
};

enum {
    FUNCTION_ID_SCOPE = 0, /* a string's id, or for a method its class's type */
    FUNCTION_ID_TYPE = 4,
    FUNCTION_ID_NAME = 8,

    STRING_ID_PREFIXES = 0, /* the id of a list of the strings that precede a long one's text */
    STRING_ID_TEXT = 4,

    /* A type's name follows its size, which is a number. */
    CLASS_SIZE = 16,
    CLASS2_MEMBER_COUNT = 16, /* a number, and the size follows it */
    UNION_SIZE = 8,
    ENUM_NAME = 12,
};

/* --- Subsections: a 32-bit kind and size, the body, and padding --- */

enum {
    SUBSECTION_LINES = 0xf2,
    SUBSECTION_FILES = 0xf4,
    SUBSECTION_INLINEES = 0xf6,
};

/* The lines of one piece of code: a header, and a block for each run of rows from one file. */
enum {
    LINES_OFFSET = 0,
    LINES_SECTION = 4,
    LINES_SIZE = 8,
    LINES_HEADER_BYTES = 12,

    BLOCK_FILE = 0,
    BLOCK_ROW_COUNT = 4,
    BLOCK_SIZE = 8,
    BLOCK_HEADER_BYTES = 12,

    LINE_OFFSET = 0,
    LINE_NUMBER = 4,
    LINE_BYTES = 8,

    LINE_NUMBER_MASK = 0xffffff,
    LINE_ALWAYS_STEP_INTO = 0xfeefee, /* these two mark code that has no line */
    LINE_NEVER_STEP_INTO = 0xf00f00,
};

/* A file is known by the offset of this entry in its subsection. */
enum {
    FILE_NAME = 0,
    FILE_CHECKSUM_SIZE = 4,
    FILE_CHECKSUM_KIND = 5,
    FILE_CHECKSUM = 6,

    CHECKSUM_MD5 = 1,
    CHECKSUM_SHA1 = 2,
    CHECKSUM_SHA256 = 3,
};

/* Where an inlined function is defined. A 32-bit version precedes the first. */
enum {
    INLINEE_ID = 0,
    INLINEE_FILE = 4,
    INLINEE_LINE = 8,
    INLINEE_BYTES = 12,

    INLINEES_WITH_MORE_FILES = 1, /* the version in which a counted list follows each */
};
