/* An instruction ends with a line on which its brackets are closed, unless a comma leads on. */
#include "compile/ir_lines.h"

#include "readers/text/spans.h"

/* Numbers of metadata, far past any module's own. */
enum {
    NODE_FILE = 2000000000,
    NODE_UNIT,
    NODE_VERSION,
    NODE_FIRST_FUNCTION,
};

struct ir_writer {
    struct arena *arena;
    text_buffer text, nodes;
    uint32_t line, first_line, first_column;
    uint32_t function; /* Its node. */
    int depth;
    bool in_header, in_body;
};

/* Bitcode spells it out only in its table of symbols, at its end, with nothing to mark where. */
const char *ir_triple(struct arena *arena, struct span ir)
{
    static const char *const known[] = {"amdgcn-amd-amdhsa",  "amdgcn-amd-amdpal", "amdgcn--amdpal",
                                        "amdgcn-mesa-mesa3d", "amdgcn--",          "x86_64-",
                                        "aarch64-",           "powerpc64le-",      "nvptx64-"};
    if (!memchr(ir.data, 0, ir.length))
        return cut_through(&ir, "target triple = \"") ? arena_string(arena, cut_quoted(&ir)) : NULL;
    for (size_t i = 0; i < COUNT_OF(known); i++)
        if (span_holds(ir, known[i]))
            return known[i];
    return NULL;
}

const char *ir_processor(struct arena *arena, struct span ir)
{
    if (!cut_through(&ir, "\"target-cpu\"=\""))
        return NULL;
    const char *end = memchr(ir.data, '"', ir.length);
    return end ? arena_string(arena, span_between(ir.data, end)) : NULL;
}

/* The line without its comment. Counts the brackets in it. */
static struct span code_of(struct span line, int *depth)
{
    bool quoted = false;
    size_t length = 0;
    for (; length < line.length && (quoted || line.data[length] != ';'); length++) {
        char character = line.data[length];
        quoted ^= character == '"';
        if (!quoted)
            *depth +=
                (character == '(' || character == '[') - (character == ')' || character == ']');
    }
    return span_trimmed((struct span){line.data, length});
}

static void open_body(struct ir_writer *out, struct span header)
{
    out->function++;
    out->in_header = false;
    out->in_body = true;
    text_printf(out->arena, &out->text, "%.*s !dbg !%u {", (int)header.length - 1, header.data,
                out->function);
    text_printf(out->arena, &out->nodes,
                "!%u = distinct !DISubprogram(file: !%d, line: %u, scopeLine: %u, unit: !%d, "
                "type: !DISubroutineType(types: !{}), spFlags: DISPFlagDefinition)\n",
                out->function, NODE_FILE, out->line, out->line, NODE_UNIT);
}

static void write_line(struct ir_writer *out, struct span line)
{
    struct span code = code_of(line, &out->depth);
    if (!code.length)
        return;
    char last = span_end(code)[-1];
    out->in_header |= !out->in_body && span_has_prefix(code, "define ");
    if (out->in_header && !out->depth && last == '{') {
        open_body(out, code);
        return;
    }
    text_append(out->arena, &out->text, code);
    out->in_body &= out->depth || !span_is(code, "}");
    if (!out->in_body || last == ':' || span_has_prefix(code, "uselistorder"))
        return;
    if (!out->first_line) {
        out->first_line = out->line;
        out->first_column = (uint32_t)(code.data - line.data) + 1;
    }
    if (out->depth || last == ',')
        return;
    text_printf(out->arena, &out->text, ", !dbg !DILocation(line: %u, column: %u, scope: !%u)",
                out->first_line, out->first_column, out->function);
    out->first_line = 0;
}

static void write_unit(struct ir_writer *out, const char *path, bool states_version)
{
    text_printf(out->arena, &out->text, "!%d = !DIFile(directory: \"\", filename: \"", NODE_FILE);
    for (; *path; path++)
        text_printf(out->arena, &out->text, "\\%02X", (unsigned char)*path);
    text_printf(out->arena, &out->text,
                "\")\n!llvm.dbg.cu = !{!%d}\n!%d = distinct !DICompileUnit(language: DW_LANG_C, "
                "file: !%d, emissionKind: LineTablesOnly)\n",
                NODE_UNIT, NODE_UNIT, NODE_FILE);
    if (!states_version)
        text_printf(out->arena, &out->text,
                    "!llvm.module.flags = !{!%d}\n!%d = !{i32 2, !\"Debug Info Version\", i32 3}\n",
                    NODE_VERSION, NODE_VERSION);
    text_append(out->arena, &out->text, (struct span){out->nodes.items, out->nodes.count});
}

struct span ir_with_lines(struct arena *arena, struct span ir, const char *path)
{
    if (span_holds(ir, "!llvm.dbg.cu"))
        return ir;
    struct ir_writer out = {.arena = arena, .function = NODE_FIRST_FUNCTION};
    for (struct span rest = ir; rest.length;) {
        out.line++;
        write_line(&out, cut_line(&rest));
        text_append(arena, &out.text, span_of("\n"));
    }
    write_unit(&out, path, span_holds(ir, "\"Debug Info Version\""));
    return (struct span){out.text.items, out.text.count};
}
