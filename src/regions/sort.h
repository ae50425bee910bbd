/* A stable radix sort, since comparison sorts of thousands of keys would dominate extraction. */
#ifndef RBIR_REGIONS_SORT_H
#define RBIR_REGIONS_SORT_H

#include <stdint.h>

typedef struct rbir_keyed {
    uint32_t key;
    int32_t item;
} rbir_keyed;

/* Sorts by rising key. The spare array is as long as the list. */
void rbir_sort_keyed(rbir_keyed *list, int count, rbir_keyed *spare);

#endif
