/* Sorts pairs of integers, on disk where they outgrow the memory given. */
#ifndef RBIR_SKGRAPH_SORTER_H
#define RBIR_SKGRAPH_SORTER_H

#include "postgres.h"

typedef struct skgraph_sorter skgraph_sorter;

skgraph_sorter *skgraph_begin_sorter(int kilobytes);
void skgraph_sort_pair(skgraph_sorter *sorter, int64 first, int64 second);

/* The first call sorts; no pair may be added after it. */
bool skgraph_next_pair(skgraph_sorter *sorter, int64 *first, int64 *second);
void skgraph_end_sorter(skgraph_sorter *sorter);

#endif
