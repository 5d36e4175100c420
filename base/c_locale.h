/* Numbers and the case of letters must not depend on the locale that the process has chosen. */
#ifndef WAVELINT_BASE_C_LOCALE_H
#define WAVELINT_BASE_C_LOCALE_H

#include <locale.h>

/* For this thread only. Returns its locale so far. glibc needs no memory for the C locale. */
static inline locale_t c_locale_enter(void)
{
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

static inline void c_locale_leave(locale_t earlier)
{
    freelocale(uselocale(earlier));
}

#endif
