#include "library/checker.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(*-non-const-global-variables): written once, by the constructor */
static char decoder_path[PATH_MAX];
static struct decoder_command command;
/* NOLINTEND(*-non-const-global-variables) */

/* When the library is loaded, since its name may be relative to a folder that the program leaves.
 */
__attribute__((constructor)) static void find_decoder(void)
{
    Dl_info self;
    char library[PATH_MAX];
    if (dladdr(&command, &self) && realpath(self.dli_fname, library))
        command.path = decoder_path_from(library, WAVELINT_LIBEXEC_FROM_LIB, decoder_path);
}

/* After a fork this only closes the socket, since the decoder is no child of the new process. */
static void discard(struct lent_decoder *lent)
{
    if (lent)
        decoder_free(lent->decoder);
    free(lent);
}

struct lent_decoder *checker_lend(wavelint_checker *checker)
{
    pid_t self = getpid();
    for (size_t i = 0; i < MOST_IDLE_DECODERS; i++) {
        struct lent_decoder *lent = atomic_exchange(&checker->idle[i], NULL);
        if (lent && lent->owner == self)
            return lent;
        discard(lent);
    }
    struct lent_decoder *lent = malloc(sizeof *lent);
    if (lent)
        *lent = (struct lent_decoder){decoder_new(&command, NULL), self};
    if (lent && lent->decoder)
        return lent;
    free(lent);
    return NULL;
}

void checker_take_back(wavelint_checker *checker, struct lent_decoder *lent)
{
    for (size_t i = 0; i < MOST_IDLE_DECODERS; i++)
        if (atomic_compare_exchange_strong(&checker->idle[i], &(struct lent_decoder *){NULL}, lent))
            return;
    discard(lent);
}

const char *wavelint_version(void)
{
    return WAVELINT_VERSION;
}

wavelint_checker *wavelint_checker_new(void)
{
    return calloc(1, sizeof(wavelint_checker));
}

void wavelint_checker_free(wavelint_checker *checker)
{
    for (size_t i = 0; checker && i < MOST_IDLE_DECODERS; i++)
        discard(checker->idle[i]);
    free(checker);
}

void wavelint_cancel(wavelint_checker *checker)
{
    if (checker)
        checker->cancelled = true;
}

void wavelint_resume(wavelint_checker *checker)
{
    if (checker)
        checker->cancelled = false;
}
