/*
 * Clusters by their L1 distance, the nearest first. A search adds ten for each that it takes, and
 * their order need only be rough, so this is a row of buckets and not a heap.
 */
#ifndef RBIR_SKGRAPH_GRAPH_QUEUE_H
#define RBIR_SKGRAPH_GRAPH_QUEUE_H

#include "postgres.h"

#include "storage/block.h"

#include "scheme/sketch.h"

#define SKGRAPH_BUCKET_WIDTH 4
#define SKGRAPH_BUCKETS (RBIR_MAX_SKETCH_BYTES * UINT8_MAX / SKGRAPH_BUCKET_WIDTH + 1)

typedef struct skgraph_queued {
    uint32 cluster;
    BlockNumber block;
    uint16 l1;
    bool is_followed;
    uint32 next; /* in its bucket */
} skgraph_queued;

/* Items are numbered from 1, and 0 ends a list. */
typedef struct skgraph_queue {
    skgraph_queued *items;
    uint32 used, room, count;
    int least; /* the buckets before this one are empty */
    uint32 firsts[SKGRAPH_BUCKETS];
} skgraph_queue;

static inline skgraph_queue *skgraph_make_queue(uint32 room) {
    skgraph_queue *queue = palloc0(sizeof(skgraph_queue));

    queue->room = room + 1;
    queue->items = palloc(queue->room * sizeof(skgraph_queued));
    queue->least = SKGRAPH_BUCKETS;
    return queue;
}

/* An item that has been taken may come back. */
static inline void skgraph_put_back(skgraph_queue *queue, uint32 item) {
    int bucket = queue->items[item].l1 / SKGRAPH_BUCKET_WIDTH;

    queue->items[item].next = queue->firsts[bucket];
    queue->firsts[bucket] = item;
    queue->least = Min(queue->least, bucket);
    queue->count++;
}

static inline void skgraph_enqueue(skgraph_queue *queue, uint32 cluster, BlockNumber block,
                                   int l1) {
    if (unlikely(++queue->used == queue->room))
        queue->items =
            repalloc_huge(queue->items, (size_t)(queue->room *= 2) * sizeof(skgraph_queued));
    queue->items[queue->used] = (skgraph_queued){cluster, block, .l1 = l1};
    skgraph_put_back(queue, queue->used);
}

/* The queue must not be empty. */
static inline uint32 skgraph_dequeue(skgraph_queue *queue) {
    uint32 item;

    while (queue->firsts[queue->least] == 0)
        queue->least++;
    item = queue->firsts[queue->least];
    queue->firsts[queue->least] = queue->items[item].next;
    queue->count--;
    return item;
}

static inline void skgraph_free_queue(skgraph_queue *queue) {
    pfree(queue->items);
    pfree(queue);
}

#endif
