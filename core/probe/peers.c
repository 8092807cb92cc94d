/* Sends the blocks to those who are attached. Nothing but a token is ever read from a peer. One
 * that is too slow misses whole blocks, and is told how much. */
#include "internal.h"

enum {
    MOST_PEERS = 4,
    MOST_STRANGERS = 16, /* who have yet to send the token */
    QUEUE_BYTES = 8 << 20,
    TOKEN_BYTES = 128,
    LEAST_TOKEN_BYTES = 16,
    GOODBYE_MS = 250,
};

typedef struct {
    HlpChannel channel;
    uint8_t *queue;
    size_t n_sent;
    size_t n_queued;
    bool has_gap;
    uint64_t n_missed;
} Peer;

typedef struct {
    HlpChannel channel;
    char line[TOKEN_BYTES];
    int length;
} Stranger;

static HlpChannel local_listener;
static HlpChannel port_listener;
static char token_line[TOKEN_BYTES];
static Peer peers[MOST_PEERS];
static Stranger strangers[MOST_STRANGERS];
static unsigned n_strangers;

bool hlp_peers_listen(void)
{
    if (!local_listener.kind)
        local_listener = hlp_listen_locally();
    return local_listener.kind != HLP_CLOSED;
}

int hlp_peers_listen_on_port(int port, const char *token)
{
    size_t length = token ? strlen(token) : 0;
    if (port_listener.kind || port < 0 || port > UINT16_MAX || length < LEAST_TOKEN_BYTES ||
        length >= TOKEN_BYTES || strchr(token, '\n'))
        return 0;
    memset(token_line, 0, sizeof token_line);
    hlp_copy_text(token_line, sizeof token_line, token);
    token_line[length] = '\n';
    port_listener = hlp_listen_on_loopback(&port);
    return port_listener.kind ? port : 0;
}

bool hlp_peers_are_expected(void)
{
    return local_listener.kind || port_listener.kind;
}

/* --- Sending --- */

static void dismiss(Peer *peer)
{
    hlp_close(&peer->channel);
    if (peer->queue)
        hlp_release(peer->queue, QUEUE_BYTES);
    memset(peer, 0, sizeof *peer);
}

static bool enqueue(void *data, const void *bytes, size_t size)
{
    Peer *peer = (Peer *)data;
    if (size > QUEUE_BYTES - peer->n_queued)
        return false;
    memcpy(peer->queue + peer->n_queued, bytes, size);
    peer->n_queued += size;
    return true;
}

static void send_queue(Peer *peer)
{
    int count = 1;
    while (count > 0 && peer->n_sent < peer->n_queued) {
        count = hlp_send(peer->channel, peer->queue + peer->n_sent,
                         (int)(peer->n_queued - peer->n_sent));
        peer->n_sent += count > 0 ? (size_t)count : 0;
    }
    char ignored[256];
    if (count < 0 || hlp_receive(peer->channel, ignored, sizeof ignored) < 0) {
        dismiss(peer);
        return;
    }
    size_t n_left = peer->n_queued - peer->n_sent;
    if (n_left > peer->n_sent)
        return;
    memmove(peer->queue, peer->queue + peer->n_sent, n_left);
    peer->n_queued = n_left;
    peer->n_sent = 0;
    if (peer->has_gap && n_left == 0) { /* the missed blocks may have had names */
        hlp_write_tables(enqueue, peer);
        hlp_write_fact(enqueue, peer, HLP_KIND_DROPPED, peer->n_missed);
        peer->has_gap = false;
        peer->n_missed = 0;
    }
}

void hlp_peers_take_block(const HlpBlock *block)
{
    for (Peer *peer = peers; peer < peers + MOST_PEERS; peer++) {
        if (peer->queue && (peer->has_gap || !enqueue(peer, block->bytes, block->size))) {
            peer->has_gap = true;
            peer->n_missed += block->n_records;
        }
    }
}

/* --- Coming and going --- */

static void admit(HlpChannel channel)
{
    Peer *peer = peers;
    while (peer < peers + MOST_PEERS - 1 && peer->queue)
        peer++;
    uint8_t *queue = peer->queue ? NULL : (uint8_t *)hlp_allocate(QUEUE_BYTES);
    if (!queue) {
        hlp_close(&channel);
        return;
    }
    *peer = (Peer){channel, queue, 0, 0, false, 0};
    hlp_write_magic(enqueue, peer);
    hlp_write_tables(enqueue, peer);
}

/* The comparison takes as long whatever was sent. */
static void hear(Stranger *stranger)
{
    int count = hlp_receive(stranger->channel, stranger->line + stranger->length,
                            TOKEN_BYTES - stranger->length);
    stranger->length += count > 0 ? count : 0;
    if (count >= 0 && stranger->length < TOKEN_BYTES && !memchr(stranger->line, '\n', TOKEN_BYTES))
        return;
    int difference = 0;
    for (int i = 0; i < TOKEN_BYTES; i++)
        difference |= stranger->line[i] ^ token_line[i];
    if (difference == 0)
        admit(stranger->channel);
    else
        hlp_close(&stranger->channel);
    memset(stranger, 0, sizeof *stranger);
}

/* A stranger who says nothing loses the place to a later one. */
static void accept_stranger(HlpChannel channel)
{
    Stranger *stranger = &strangers[n_strangers++ % MOST_STRANGERS];
    hlp_close(&stranger->channel);
    *stranger = (Stranger){channel, "", 0};
}

bool hlp_peers_serve(void)
{
    HlpChannel channel = {0, HLP_CLOSED};
    static unsigned n_calls;
    bool accepts =
        n_calls++ % 4 == 0 || !HLP_IS_CAPTURING(); /* which costs more than all the rest */
    if (accepts && local_listener.kind && (channel = hlp_accept(&local_listener)).kind)
        admit(channel);
    for (int i = 0; i < MOST_STRANGERS / 4 && port_listener.kind &&
                    (channel = hlp_accept(&port_listener)).kind;
         i++)
        accept_stranger(channel);
    for (Stranger *stranger = strangers; stranger < strangers + MOST_STRANGERS; stranger++) {
        if (stranger->channel.kind)
            hear(stranger);
    }
    bool has_any = false;
    for (Peer *peer = peers; peer < peers + MOST_PEERS; peer++) {
        if (peer->queue)
            send_queue(peer);
        has_any |= peer->queue != NULL;
    }
    return has_any;
}

void hlp_peers_close(bool says_goodbye)
{
    uint64_t limit_ns = hlp_read_clock() + GOODBYE_MS * UINT64_C(1000000);
    for (Peer *peer = peers; peer < peers + MOST_PEERS; peer++) {
        for (bool has_said = false; says_goodbye && peer->queue; hlp_sleep(1)) {
            has_said =
                has_said || (!peer->has_gap && hlp_write_fact(enqueue, peer, HLP_KIND_END, 0));
            send_queue(peer);
            if ((has_said && peer->n_queued == 0) || hlp_read_clock() > limit_ns)
                break;
        }
        dismiss(peer);
    }
    for (Stranger *stranger = strangers; stranger < strangers + MOST_STRANGERS; stranger++)
        hlp_close(&stranger->channel);
    hlp_close(&local_listener);
    hlp_close(&port_listener);
}
