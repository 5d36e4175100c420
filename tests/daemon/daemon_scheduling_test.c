/* Fairness and cancellation. No real request runs for as long as a test says, so these run the
 * daemon's parts in this process, on real sockets, with a method that does. */
#include <criterion/criterion.h>
#include <signal.h>
#include <unistd.h>

#include "daemon/sockets/connection.h"
#include "daemon/sockets/listener.h"
#include "tests/support/clients/peer.h"

#define HOLD "{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"hold\"}\n"

static uv_loop_t loop;
static uv_thread_t loop_thread;
static uv_async_t stopper;
static struct pool pool;
static struct listener listeners[2];
static struct intake intake;
static struct connections connections = {.intake = &intake};
static atomic_int begun, cancelled;
static atomic_bool released, stopping;

static void hold(struct rpc_call *call)
{
    begun++;
    while (!released && !*call->cancelled)
        usleep(1000);
    cancelled += !released;
    call->result = json_true();
}

static void count_begun(struct rpc_call *call)
{
    call->result = json_integer(begun);
}

static void exhaust(struct rpc_call *call)
{
    arena_alloc(call->arena, SIZE_MAX, 2);
}

static void on_client(struct listener *listener)
{
    int fd = accept4(listener->fd, NULL, NULL, SOCK_CLOEXEC);
    if (fd < 0 || connections_accept(&connections, listener, fd).code)
        abort();
}

static void on_idle(struct intake *unused)
{
    (void)unused;
    if (stopping)
        pool_stop(&pool);
}

static void on_stop(uv_async_t *handle)
{
    uv_close((uv_handle_t *)handle, NULL);
    listener_close(&listeners[0]);
    listener_close(&listeners[1]);
    connections_finish(&connections);
    stopping = true;
    if (!intake.holds)
        on_idle(&intake);
}

static void run_loop(void *unused)
{
    (void)unused;
    uv_run(&loop, UV_RUN_DEFAULT);
}

static void start(unsigned workers)
{
    static const struct rpc_method methods[] = {
        {"hold", hold}, {"begun", count_begun}, {"exhaust", exhaust}};
    static const struct rpc_service service = {.methods = methods,
                                               .method_count = COUNT_OF(methods)};
    intake = (struct intake){.pool = &pool,
                             .service = &service,
                             .limits = {.request_bytes = 10000,
                                        .reply_bytes = 10000,
                                        .buffered_bytes = 1000000,
                                        .connections = 10,
                                        .queue = 1000},
                             .on_idle = on_idle};
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    cr_assert_eq(uv_loop_init(&loop), 0);
    const char *local = test_printf("unix:%s", scratch_path("daemon.sock"));
    listeners[0].on_client = listeners[1].on_client = on_client;
    cr_assert_null(listener_open(&listeners[0], &loop, local));
    cr_assert_null(listener_open(&listeners[1], &loop, "tcp:localhost:0"));
    cr_assert_eq(pool_start(&pool, &loop, workers), 0);
    cr_assert_eq(uv_async_init(&loop, &stopper, on_stop), 0);
    cr_assert_eq(uv_thread_create(&loop_thread, run_loop, NULL), 0);
}

static void await_loop(void)
{
    uv_thread_join(&loop_thread);
    cr_assert_eq(uv_loop_close(&loop), 0);
}

static void finish(void)
{
    uv_async_send(&stopper);
    await_loop();
}

static void await_count(const atomic_int *count, int value)
{
    while (*count < value)
        usleep(1000);
}

static struct peer holding_peer(size_t listener, int requests)
{
    struct peer peer = peer_open(listeners[listener].name);
    for (int i = 0; i < requests; i++)
        peer_send(&peer, HOLD);
    return peer;
}

TestSuite(scheduling, .timeout = 60);

Test(scheduling, one_client_cannot_take_every_worker)
{
    start(3);
    struct peer greedy = holding_peer(0, 100);
    await_count(&begun, 2);
    struct peer other = peer_open(listeners[0].name);
    expect_at(peer_ask(&other, "{'jsonrpc':'2.0','id':1,'method':'begun'}"), "result", "2");

    released = true;
    for (int i = 0; i < 100; i++)
        expect_at(peer_receive(&greedy), "result", "true");
    finish();
    peer_expect_end(&greedy);
    peer_expect_end(&other);
}

/* With 100 requests the daemon has stopped reading, and never sees the end of the input. */
Test(scheduling, the_work_of_a_client_that_leaves_is_dropped)
{
    start(1);
    for (int round = 0; round < 4; round++) {
        struct peer peer = holding_peer((size_t)round % 2, round < 2 ? 3 : 100);
        await_count(&begun, round + 1);
        peer_close(&peer);
        await_count(&cancelled, round + 1);
    }
    finish();
    cr_assert_eq(begun, 4);
}

Test(scheduling, a_half_closed_client_has_not_left)
{
    start(3);
    struct peer peers[] = {holding_peer(0, 1), holding_peer(1, 1)};
    shutdown(peers[0].fd, SHUT_WR);
    shutdown(peers[1].fd, SHUT_WR);
    /* Two probes of the TCP client show that the daemon has looked at both. */
    cr_assert_eq(fgetc(peers[1].replies), ' ');
    cr_assert_eq(fgetc(peers[1].replies), ' ');

    released = true;
    for (size_t i = 0; i < COUNT_OF(peers); i++) {
        expect_at(peer_receive(&peers[i]), "result", "true");
        peer_expect_end(&peers[i]);
    }
    finish();
    cr_assert_eq(cancelled, 0);
}

Test(scheduling, stopping_waits_for_running_work_and_takes_no_more)
{
    start(2);
    struct peer peer = holding_peer(1, 1);
    await_count(&begun, 1);
    uv_async_send(&stopper);
    while (!stopping)
        usleep(1000);
    peer_send(&peer, HOLD);

    released = true;
    expect_at(peer_receive(&peer), "result", "true");
    peer_expect_end(&peer);
    await_loop();
    cr_assert_eq(begun, 1);
}

Test(scheduling, running_out_of_memory_fails_one_request)
{
    start(2);
    struct peer peer = peer_open(listeners[0].name);
    json_t *replies = peer_ask(&peer, "[{'jsonrpc':'2.0','id':1,'method':'exhaust'},"
                                      "{'jsonrpc':'2.0','id':2,'method':'begun'}]");
    expect_error(json_at(replies, "0"), RPC_INTERNAL_ERROR, "out of memory");
    expect_at(replies, "1.result", "0");
    finish();
    peer_expect_end(&peer);
}
