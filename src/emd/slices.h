/*
 * Bit slices: many strings of bits, stored bit by bit rather than string by string.
 *
 * A slice holds one bit of each of 512 rows. The number of bits in which a row differs from a query
 * follows from the row's count of ones and its bits where the query has ones, or as well those
 * where it has zeros. So a search reads at most half the slices, however far its radius reaches.
 *
 * A slice page holds the slices of 120 bits and of their count of ones. Up to four pages cover
 * the first bits of a string, which bound its distance from below.
 */
#ifndef RBIR_EMD_SLICES_H
#define RBIR_EMD_SLICES_H

#include <stdbool.h>
#include <stdint.h>

#include "base/vector.h"

#define RBIR_SLICE_ROWS 512
#define RBIR_SLICE_BYTES (RBIR_SLICE_ROWS / 8)
#define RBIR_SLICE_PAGES 4
#define RBIR_SLICE_PAGE_BITS 120
#define RBIR_ONES_SLICES 7
#define RBIR_TALLY_SLICES 10
/* The slices prefetched of a page: in all, and while the page before is tallied. */
#define RBIR_MOST_FETCHED 68
#define RBIR_FETCHED_BY_TALLY 20

/* Row r is bit r % 8 of byte r / 8. */
typedef uint8_t rbir_slice[RBIR_SLICE_BYTES];

typedef struct rbir_slices {
    rbir_slice ones[RBIR_ONES_SLICES]; /* a binary number, lowest bit first */
    rbir_slice bits[RBIR_SLICE_PAGE_BITS];
} rbir_slices;

/* What to read of one slice page. */
typedef struct rbir_slice_query {
    int count;     /* of slices of bits */
    bool are_ones; /* the query has ones there, or else zeros */
    int greatest_tally;
    uint16_t offsets[RBIR_MOST_FETCHED]; /* of those slices, then of the ones, then 0 */
} rbir_slice_query;

/*
 * Prefetches the next slice page, whose slices lie too irregularly for the processor to foresee. It
 * goes a few at a time between other work, since a processor that has a dozen in flight stalls.
 */
typedef struct rbir_fetcher {
    const void *slices;
    const uint16_t *offsets;
} rbir_fetcher;

static inline void rbir_fetch_slices(rbir_fetcher *fetcher, int count) {
#pragma GCC unroll 16
    for (int i = 0; i < count; i++)
        __builtin_prefetch((const uint8_t *)fetcher->slices + fetcher->offsets[i]);
    fetcher->offsets += count;
}

/* The rows' distances over the slice pages read so far, each plus the same constant. */
typedef struct rbir_tally {
    rbir_slice sums[RBIR_TALLY_SLICES];
    rbir_slice near; /* the rows that are still within the radius */
} rbir_tally;

/* The first row from this one on whose bit is set, or RBIR_SLICE_ROWS. */
static inline int rbir_next_in_slice(const rbir_slice slice, int row) {
    for (; row < RBIR_SLICE_ROWS; row = (row | 7) + 1)
        if (slice[row / 8] >> row % 8)
            return row + __builtin_ctz(slice[row / 8] >> row % 8);
    return RBIR_SLICE_ROWS;
}

/* Writes a string's share of the slice page of this number. */
void rbir_put_in_slices(rbir_slices *slices, int number, int row, const uint8_t *string);
bool rbir_slices_hold(const rbir_slices *slices, int number, int row, const uint8_t *string);

/* For rows that differ from the query in at most this many bits. */
void rbir_prepare_slice_queries(const uint8_t *query, int pages, int radius,
                                rbir_slice_query parts[RBIR_SLICE_PAGES]);

/* Adds a slice page, taken in their order, and says whether any row is still near. */
RBIR_DECLARE_KERNEL(bool, rbir_tally_slices, const rbir_slice_query *part, bool is_first,
                    const rbir_slices *slices, rbir_fetcher *next, rbir_tally *tally);

#endif
