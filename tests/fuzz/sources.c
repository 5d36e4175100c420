/* What is parsed on the way to a compiler and back: a compilation database, comments in source,
 * LLVM IR and the `.loc` comments of assembly. No compiler runs. */
#include "compile/comments.h"
#include "compile/database.h"
#include "compile/ir_lines.h"
#include "readers/text/spans.h"
#include "tests/fuzz/harness.h"

static size_t count_lines(struct span text)
{
    size_t count = 0;
    for (; text.length; cut_line(&text))
        count++;
    return count;
}

int fuzz_sources(const uint8_t *data, size_t size)
{
    struct arena arena = {0};
    struct span text = exact_copy(&arena, (struct span){(const char *)data, size});
    struct database database;
    if (!database_parse(&arena, "/build/" DATABASE_NAME, text, false, &database)) {
        FOR_EACH(const struct compile_command, command, &database.commands) {
            REQUIRE(command->compiler && (!*command->source || *command->source == '/'));
            command_is_for_gpu(command);
        }
    }
    struct source_settings settings;
    uint32_t line;
    const char *fault =
        comments_read_settings(&arena, text, size % 2 ? "//" : ";", &settings, &line);
    REQUIRE(fault ? line && line <= count_lines(text) : !line);
    REQUIRE(comments_carry_allowances(&arena, text, "//", "/nonexistent").length >= size);
    ir_triple(&arena, text);
    ir_processor(&arena, text);
    REQUIRE(count_lines(ir_with_lines(&arena, text, "/k.ll")) >= count_lines(text));
    arena_free(&arena);
    return 0;
}
