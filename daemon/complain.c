#include "daemon/complain.h"

#include "protocol/terminal/paint.h"

void complain(const char *format, ...)
{
    struct arena arena = {0};
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_vprintf(&arena, format, arguments);
    va_end(arguments);
    fputs("wavelint: ", stderr);
    paint(&(struct terminal){stderr, false}, STYLE_PLAIN, span_of(message));
    fputc('\n', stderr);
    arena_free(&arena);
}
