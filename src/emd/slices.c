/* Writing rows into bit slices, and preparing a search of them. */
#include "emd/slices.h"

#include <stddef.h>

static bool get_bit(const uint8_t *bits, int place) {
    return bits[place / 8] >> place % 8 & 1;
}

static bool bit_of(const uint8_t *string, int number, int bit) {
    return get_bit(string, number * RBIR_SLICE_PAGE_BITS + bit);
}

static int ones_of(const uint8_t *string, int number) {
    int ones = 0;

    for (int at = 0; at < RBIR_SLICE_PAGE_BITS / 8; at++)
        ones += __builtin_popcount(string[number * RBIR_SLICE_PAGE_BITS / 8 + at]);
    return ones;
}

static void put_bit(rbir_slice slice, int row, bool bit) {
    slice[row / 8] = (slice[row / 8] & ~(1 << row % 8)) | bit << row % 8;
}

void rbir_put_in_slices(rbir_slices *slices, int number, int row, const uint8_t *string) {
    int ones = ones_of(string, number);

    for (int i = 0; i < RBIR_ONES_SLICES; i++)
        put_bit(slices->ones[i], row, ones >> i & 1);
    for (int bit = 0; bit < RBIR_SLICE_PAGE_BITS; bit++)
        put_bit(slices->bits[bit], row, bit_of(string, number, bit));
}

bool rbir_slices_hold(const rbir_slices *slices, int number, int row, const uint8_t *string) {
    int ones = ones_of(string, number);
    bool holds = true;

    for (int i = 0; i < RBIR_ONES_SLICES; i++)
        holds &= get_bit(slices->ones[i], row) == (ones >> i & 1);
    for (int bit = 0; bit < RBIR_SLICE_PAGE_BITS; bit++)
        holds &= get_bit(slices->bits[bit], row) == bit_of(string, number, bit);
    return holds;
}

/*
 * With q and x ones in query and row, and c ones of the row in the slices read, they differ in
 * q + x - 2c bits if the query has ones there, and in q - x + 2c if zeros. The kernel subtracts by
 * inverting bits, which adds 127 - x for -x and 2 (63 - c) for -2c.
 */
void rbir_prepare_slice_queries(const uint8_t *query, int pages, int radius,
                                rbir_slice_query parts[RBIR_SLICE_PAGES]) {
    int greatest_tally = radius;

    for (int number = 0; number < pages; number++) {
        rbir_slice_query *part = &parts[number];
        int ones = ones_of(query, number);

        *part = (rbir_slice_query){.are_ones = ones <= RBIR_SLICE_PAGE_BITS / 2};
        for (int bit = 0; bit < RBIR_SLICE_PAGE_BITS; bit++)
            if (bit_of(query, number, bit) == part->are_ones)
                part->offsets[part->count++] =
                    offsetof(rbir_slices, bits) + bit * sizeof(rbir_slice);
        for (int i = 0; i < RBIR_ONES_SLICES; i++)
            part->offsets[part->count + i] = offsetof(rbir_slices, ones) + i * sizeof(rbir_slice);
        greatest_tally += (part->are_ones ? 126 : 127) - ones;
        part->greatest_tally = greatest_tally;
    }
}
