/* Integer expressions. */
#include "readers/text/expression.h"
#include "tests/fuzz/harness.h"

/* A symbol's value is its length, unless it has a variant. */
static bool look_up(void *self, struct span name, struct span variant, int64_t *value)
{
    const struct span *text = self;
    REQUIRE(name.data >= text->data && name.data + name.length <= text->data + text->length);
    *value = (int64_t)name.length;
    return !variant.length;
}

static void require_sound(struct expression expression, struct span text)
{
    REQUIRE(expression.length <= text.length);
    REQUIRE(expression.status == EVALUATION_FAILED ? expression.error != NULL
                                                   : expression.length > 0);
}

int fuzz_expressions(const uint8_t *data, size_t size)
{
    struct span text = {(const char *)data, size};
    struct symbol_source symbols = {look_up, &text, NULL};
    struct expression whole = expression_read(text, &symbols);
    require_sound(whole, text);
    require_sound(expression_read_term(text, &symbols), text);

    /* What has a value without symbols has the same with them. */
    struct expression bare = expression_read(text, NULL);
    require_sound(bare, text);
    if (bare.status == EVALUATED)
        REQUIRE(whole.status == EVALUATED && whole.value == bare.value);

    /* What follows an expression is no part of it. */
    if (whole.status == EVALUATED) {
        struct expression cut = expression_read((struct span){text.data, whole.length}, &symbols);
        REQUIRE(cut.status == EVALUATED && cut.value == whole.value);
    }
    return 0;
}
