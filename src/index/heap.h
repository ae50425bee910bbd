/* A binary heap of pairs, the greatest on top. The server's calls a function to compare. */
#ifndef RBIR_INDEX_HEAP_H
#define RBIR_INDEX_HEAP_H

#include "postgres.h"

typedef struct rbir_pair {
    double key;
    int64 value;
} rbir_pair;

typedef struct rbir_heap {
    int count, room;
    rbir_pair *pairs;
} rbir_heap;

static inline bool rbir_is_less(rbir_pair a, rbir_pair b) {
    return (a.key < b.key) | ((a.key == b.key) & (a.value < b.value));
}

static inline rbir_heap rbir_make_heap(int room) {
    return (rbir_heap){0, room, palloc(room * sizeof(rbir_pair))};
}

/* The heap grows if it is full. */
static inline void rbir_push(rbir_heap *heap, rbir_pair pair) {
    int at = heap->count++;

    if (unlikely(at == heap->room))
        heap->pairs = repalloc(heap->pairs, (heap->room *= 2) * sizeof(rbir_pair));
    for (; at > 0 && rbir_is_less(heap->pairs[(at - 1) / 2], pair); at = (at - 1) / 2)
        heap->pairs[at] = heap->pairs[(at - 1) / 2];
    heap->pairs[at] = pair;
}

static inline void rbir_replace_top(rbir_heap *heap, rbir_pair pair) {
    int at = 0;

    for (int child; (child = 2 * at + 1) < heap->count; at = child) {
        child +=
            child + 1 < heap->count && rbir_is_less(heap->pairs[child], heap->pairs[child + 1]);
        if (!rbir_is_less(pair, heap->pairs[child]))
            break;
        heap->pairs[at] = heap->pairs[child];
    }
    heap->pairs[at] = pair;
}

static inline rbir_pair rbir_pop(rbir_heap *heap) {
    rbir_pair top = heap->pairs[0];

    rbir_replace_top(heap, heap->pairs[--heap->count]);
    return top;
}

/* For a heap that keeps the least pairs that it has room for. */
static inline void rbir_offer(rbir_heap *heap, rbir_pair pair) {
    if (heap->count < heap->room)
        rbir_push(heap, pair);
    else if (rbir_is_less(pair, heap->pairs[0]))
        rbir_replace_top(heap, pair);
}

#endif
