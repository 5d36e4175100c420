/* The source languages that a compiler turns into device code. */
unsigned language_count(void);

unsigned language_count(void)
{
    return 0;
}
