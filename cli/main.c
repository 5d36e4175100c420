#include <stdio.h>

int main(void)
{
    puts("wavelint " WAVELINT_VERSION);
}
