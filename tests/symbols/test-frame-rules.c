/* Every row of the unwind tables of whole libraries, against libdw. HOTLOUPE_TESTS_BINARY names
 * one more file to check. */
#include "binaries.h"
#include "dwarf-file.h"
#include "frame-rule.h"

#define GCC "gcc -O2 -o program " C_SOURCES
#define DEBUG_FRAME GCC " -g -fno-asynchronous-unwind-tables"
#define CALLER                                                                                     \
    "echo 'void g(int); void f(int x) { g(x); g(1); } void h(int x) { f(x); f(x); }' | "           \
    "clang -O2 -fasynchronous-unwind-tables -fPIC -fuse-ld=lld -nostdlib -shared -o program -x c " \
    "-"

typedef struct {
    const char *name;
    const char *tools;
    const char *command; /* leaves the file "program", unless this machine cannot */
    bool in_debug_frame;
} Case;

static const Case cases[] = {
    {"libc", "gcc", "cp $(gcc -print-file-name=libc.so.6) program"},
    {"libstdc++", "g++", "cp $(g++ -print-file-name=libstdc++.so.6) program"},
    {"arm64-libc", "cp", "cp /usr/aarch64-linux-gnu/lib/libc.so.6 program"},
    {"no-index", "gcc", GCC " -Wl,--no-eh-frame-hdr"},
    {"debug-frame", "gcc", DEBUG_FRAME, true},
    {"debug-frame-compressed", "gcc", DEBUG_FRAME " -gz", true},
    {"debug-frame-compressed-gnu", "gcc", DEBUG_FRAME " -gz=zlib-gnu", true},
    {"rare", "clang ld.lld",
     "clang --target=x86_64-linux-gnu -fuse-ld=lld -nostdlib -shared -o program "
     "$FIXTURES/rare-rules.S"},
    {"big-endian", "clang ld.lld",
     CALLER " --target=aarch64_be-linux-gnu -mbranch-protection=pac-ret"},
    {"32-bit", "clang ld.lld", CALLER " --target=i686-linux-gnu"},
};

static void assert_same_expression(const HlUnwindValue *ours, const Dwarf_Op *ops, size_t count)
{
    g_assert_cmpuint(ours->n_operations, ==, count);
    for (size_t i = 0; i < count; i++) {
        const HlUnwindOperation *operation = &ours->operations[i];
        g_assert_cmpuint(operation->code, ==, ops[i].atom);
        if (ops[i].atom == DW_OP_skip || ops[i].atom == DW_OP_bra) {
            g_assert_cmpuint(operation->operands[0], <, count);
            g_assert_cmpuint(ops[operation->operands[0]].offset, ==,
                             ops[i].offset + 3 + (uint64_t)(int16_t)ops[i].number);
        } else {
            g_assert_cmpuint(operation->operands[0], ==, ops[i].number);
            g_assert_cmpuint(operation->operands[1], ==, ops[i].number2);
        }
    }
}

/* libdw states every formula as an expression. */
static void assert_same_formula(const HlUnwindValue *ours, const Dwarf_Op *ops, size_t count)
{
    if (ours->n_operations > 0) {
        assert_same_expression(ours, ops, count);
    } else if (ours->base == HL_UNWIND_FRAME_ADDRESS) {
        g_assert_cmpuint(count, ==, ours->offset ? 2 : 1);
        g_assert_cmpuint(ops[0].atom, ==, DW_OP_call_frame_cfa);
        g_assert_true(count == 1 || ops[1].number == (uint64_t)ours->offset);
    } else {
        g_assert_true(count == 1 && (ops[0].atom == DW_OP_bregx || ops[0].atom == DW_OP_regx));
        g_assert_cmpuint(ops[0].number, ==, ours->base);
        g_assert_cmpint(ops[0].atom == DW_OP_bregx ? (int64_t)ops[0].number2 : 0, ==, ours->offset);
    }
}

/* `ours` is NULL if the rule does not list the register. */
static void assert_same_register(const HlUnwindValue *ours, Dwarf_Frame *row, int number)
{
    Dwarf_Op room[3];
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    g_assert_cmpint(dwarf_frame_register(row, number, room, &ops, &count), ==, 0);
    bool is_value = count > 0 && ops[count - 1].atom == DW_OP_stack_value;
    if (!ours) {
        /* libdw adds that the stack pointer becomes the frame address, which goes without saying.
         */
        g_assert_true(count == 0 || (count == 2 && is_value));
    } else if (count == 0) {
        /* libdw calls x15 undefined where ARM64's rawmemchr() keeps its return address in it. */
        g_assert_cmpint(ours->kind, ==,
                        ops && number != 15 ? HL_UNWIND_UNDEFINED : HL_UNWIND_COMPUTED);
        g_assert_true(ours->base == (uint32_t)number && ours->offset == 0);
    } else {
        bool is_computed = is_value || ops[0].atom == DW_OP_regx;
        g_assert_cmpint(ours->kind, ==, is_computed ? HL_UNWIND_COMPUTED : HL_UNWIND_SAVED);
        assert_same_formula(ours, ops, count - is_value);
    }
}

static void assert_same_rule(const HlUnwindRule *rule, Dwarf_Frame *row)
{
    Dwarf_Addr end = 0;
    bool is_signal_frame = false;
    int return_column = dwarf_frame_info(row, NULL, &end, &is_signal_frame);
    g_assert_cmphex(rule->end, ==, end);
    g_assert_true(rule->is_signal_frame == is_signal_frame);
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    g_assert_cmpint(dwarf_frame_cfa(row, &ops, &count), ==, 0);
    assert_same_formula(&rule->frame_address, ops, count);
    assert_same_register(&rule->return_address, row, return_column);
    for (uint32_t number = 0, i = 0; number < N_RULE_REGISTERS; number++) {
        bool is_listed = i < rule->n_registers && rule->registers[i].target == number;
        assert_same_register(is_listed ? &rule->registers[i++] : NULL, row, (int)number);
    }
}

/* Returns the number of rows. */
static unsigned check_rows(FrameTable *table, Dwarf_CFI *theirs, const GElf_Phdr *segment)
{
    static RuleRoom room;
    unsigned n_rows = 0;
    for (uint64_t address = segment->p_vaddr; address < segment->p_vaddr + segment->p_memsz;) {
        FrameEntry entry;
        Dwarf_Frame *row = NULL;
        bool is_found = frame_table_find(table, address, &entry);
        if (is_found != (dwarf_cfi_addrframe(theirs, address, &row) == 0))
            g_error("Only %s a row at %#" G_GINT64_MODIFIER "x", is_found ? "we have" : "libdw has",
                    address);
        HlUnwindRule rule = {.end = address + 1};
        if (is_found) {
            /* A row is the same from its last byte as from its first. */
            g_assert_true(frame_rule_find(&entry, address, &room, &rule));
            assert_same_rule(&rule, row);
            g_assert_true(frame_rule_find(&entry, rule.end - 1, &room, &rule));
            assert_same_rule(&rule, row);
            g_assert_cmphex(rule.start, ==, address);
            n_rows++;
        }
        free(row);
        address = rule.end;
    }
    return n_rows;
}

static void test_case(const void *data)
{
    const Case *test = data;
    if (!need_tools(test->tools))
        return;
    run("rm -f program; %s%s", test->command,
        g_str_has_prefix(test->command, "cp ") ? " || true" : "");
    g_autoptr(ElfFile) ours = elf_file_open(path_of("program"), NULL);
    g_autoptr(ElfFile) theirs = elf_file_open(path_of("program"), NULL);
    if (!g_file_test(path_of("program"), G_FILE_TEST_EXISTS)) {
        g_test_skip("That library is not installed");
        return;
    }
    FrameTable *table = test->in_debug_frame ? frame_table_new_for_debug_frame(ours)
                                             : frame_table_new_for_eh_frame(ours);
    Dwarf *dwarf = test->in_debug_frame ? dwarf_begin_elf(theirs->elf, DWARF_C_READ, NULL) : NULL;
    Dwarf_CFI *eh_frame = dwarf_getcfi_elf(theirs->elf);
    unsigned n_rows = 0;
    for (guint i = 0; i < ours->segments->len; i++) {
        const GElf_Phdr *segment = &g_array_index(ours->segments, GElf_Phdr, i);
        if (segment->p_flags & PF_X)
            n_rows += check_rows(table, dwarf ? dwarf_getcfi(dwarf) : eh_frame, segment);
    }
    g_test_message("%u rows", n_rows);
    g_assert_cmpuint(n_rows, >, 4);
    dwarf_cfi_end(eh_frame);
    dwarf_end(dwarf);
    frame_table_free(table);
}

int main(int argc, char **argv)
{
    static const Case given = {"given", "cp", "cp \"$HOTLOUPE_TESTS_BINARY\" program"};
    binaries_init(&argc, &argv);
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *path = g_strconcat("/frame-rules/", cases[i].name, NULL);
        g_test_add_data_func(path, &cases[i], test_case);
    }
    if (g_getenv("HOTLOUPE_TESTS_BINARY"))
        g_test_add_data_func("/frame-rules/given", &given, test_case);
    return g_test_run();
}
