/* Sorts pairs of integers, on disk where they outgrow the memory given. */
#ifndef RBIR_INDEX_SORTER_H
#define RBIR_INDEX_SORTER_H

#include "postgres.h"

#include "storage/itemptr.h"

typedef struct rbir_sorter rbir_sorter;

rbir_sorter *rbir_begin_sorter(int kilobytes);
void rbir_sort_pair(rbir_sorter *sorter, int64 first, int64 second);

/* The first call sorts; no pair may be added after it. */
bool rbir_next_pair(rbir_sorter *sorter, int64 *first, int64 *second);
void rbir_end_sorter(rbir_sorter *sorter);

/* Orders as TIDs do. */
static inline int64 rbir_tid_key(const ItemPointerData *tid) {
    return (int64)ItemPointerGetBlockNumberNoCheck(tid) << 16 | tid->ip_posid;
}

static inline ItemPointerData rbir_tid_of_key(int64 key) {
    ItemPointerData tid;

    ItemPointerSet(&tid, (BlockNumber)(key >> 16), (OffsetNumber)key);
    return tid;
}

#endif
