/* Eight threads check the same files over and over through two shared checkers, one of which keeps
 * being cancelled. Every result must be the one that a single thread got, or else cancelled.
 *
 *     stress-library ROUNDS PARAMS FILE...
 *
 * A file is text, but for `.bin`, which is bare words, and `.o`. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wavelint.h>

enum {
    THREADS = 8,
    MOST_FILES = 16,
    LARGEST_FILE = 1 << 20,
    LONGEST_PAUSE_NANOSECONDS = 20 * 1000 * 1000,
};

struct sample {
    enum wavelint_input input;
    char *bytes;
    size_t size;
    char *json, *text; /* As expected. */
};

struct stress {
    const char *params;
    long rounds;
    struct sample samples[MOST_FILES];
    int sample_count;
    wavelint_checker *steady, *interrupted;
    atomic_uint same, cancelled, wrong, finished;
};

static wavelint_result *check_sample(const struct stress *stress, wavelint_checker *checker,
                                     const struct sample *sample)
{
    return wavelint_check(checker, stress->params, sample->input, sample->bytes, sample->size);
}

static bool load_sample(struct stress *stress, const char *path)
{
    const char *suffix = strrchr(path, '.');
    struct sample *sample = &stress->samples[stress->sample_count++];
    sample->input = suffix && !strcmp(suffix, ".bin") ? WAVELINT_INPUT_CODE
                    : suffix && !strcmp(suffix, ".o") ? WAVELINT_INPUT_BINARY
                                                      : WAVELINT_INPUT_TEXT;
    sample->bytes = malloc(LARGEST_FILE);
    FILE *file = sample->bytes ? fopen(path, "rb") : NULL;
    if (!file) {
        perror(path);
        return false;
    }
    sample->size = fread(sample->bytes, 1, LARGEST_FILE, file);
    (void)fclose(file);

    wavelint_checker *own = wavelint_checker_new(); /* So that the threads start cold. */
    wavelint_result *result = check_sample(stress, own, sample);
    if (wavelint_result_verdict(result) <= WAVELINT_FAILED) {
        sample->json = strdup(wavelint_result_json(result));
        sample->text = strdup(wavelint_result_text(result));
    } else {
        fprintf(stderr, "%s cannot be checked:\n%s", path, wavelint_result_text(result));
    }
    wavelint_result_free(result);
    wavelint_checker_free(own);
    return sample->json && sample->text;
}

static void compare(struct stress *stress, wavelint_checker *checker, const struct sample *sample)
{
    wavelint_result *result = check_sample(stress, checker, sample);
    const char *json = wavelint_result_json(result);
    if (checker == stress->interrupted && wavelint_result_verdict(result) == WAVELINT_CANCELLED)
        stress->cancelled++;
    else if (json && !strcmp(json, sample->json) &&
             !strcmp(wavelint_result_text(result), sample->text))
        stress->same++;
    else if (!stress->wrong++)
        fprintf(stderr, "expected:\n%sbut got:\n%s", sample->text, wavelint_result_text(result));
    wavelint_result_free(result);
}

static void *work(void *data)
{
    struct stress *stress = data;
    for (long round = 0; round < stress->rounds; round++) {
        for (int i = 0; i < stress->sample_count; i++) {
            compare(stress, stress->interrupted, &stress->samples[i]);
            compare(stress, stress->steady, &stress->samples[i]);
        }
    }
    stress->finished++;
    return NULL;
}

/* Pauses of many lengths, so that checks are cut off at every stage. */
static void interrupt_until_finished(struct stress *stress)
{
    for (long turn = 0; stress->finished < THREADS; turn++) {
        (turn % 2 ? wavelint_cancel : wavelint_resume)(stress->interrupted);
        nanosleep(&(struct timespec){.tv_nsec = LONGEST_PAUSE_NANOSECONDS >> turn / 2 % 8}, NULL);
    }
}

static bool run_threads(struct stress *stress)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) {
        if (pthread_create(&threads[i], NULL, work, stress)) {
            fputs("cannot start a thread\n", stderr);
            _Exit(2);
        }
    }
    interrupt_until_finished(stress);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    printf("%u as expected, %u cancelled, %u wrong\n", stress->same, stress->cancelled,
           stress->wrong);
    return !stress->wrong;
}

int main(int argc, char **argv)
{
    if (argc < 4 || argc - 3 > MOST_FILES) {
        fprintf(stderr, "usage: stress-library ROUNDS PARAMS FILE... (up to %d)\n", MOST_FILES);
        return 2;
    }
    struct stress stress = {.rounds = strtol(argv[1], NULL, 10),
                            .params = argv[2],
                            .steady = wavelint_checker_new(),
                            .interrupted = wavelint_checker_new()};
    bool loaded = true;
    for (int i = 3; loaded && i < argc; i++)
        loaded = load_sample(&stress, argv[i]);
    int status = !loaded ? 2 : !run_threads(&stress);
    for (int i = 0; i < stress.sample_count; i++) {
        free(stress.samples[i].bytes);
        free(stress.samples[i].json);
        free(stress.samples[i].text);
    }
    wavelint_checker_free(stress.steady);
    wavelint_checker_free(stress.interrupted);
    return status;
}
