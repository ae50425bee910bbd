/* Writing rows into bit slices, and preparing a search of them. */
#include "emd/slices.h"

#include <stddef.h>

static bool get_bit(const uint8_t *bits, int place) {
    return bits[place / 8] >> place % 8 & 1;
}

static bool bit_of(const uint8_t *string, int number, int bit) {
    return get_bit(string, number * RBIR_SHEET_BITS + bit);
}

static int ones_of(const uint8_t *string, int number) {
    int ones = 0;

    for (int at = 0; at < RBIR_SHEET_BITS / 8; at++)
        ones += __builtin_popcount(string[number * RBIR_SHEET_BITS / 8 + at]);
    return ones;
}

static void put_bit(rbir_slice slice, int row, bool bit) {
    slice[row / 8] = (slice[row / 8] & ~(1 << row % 8)) | bit << row % 8;
}

void rbir_put_in_sheet(rbir_sheet *sheet, int number, int row, const uint8_t *string) {
    int ones = ones_of(string, number);

    for (int i = 0; i < RBIR_ONES_SLICES; i++)
        put_bit(sheet->ones[i], row, ones >> i & 1);
    for (int bit = 0; bit < RBIR_SHEET_BITS; bit++)
        put_bit(sheet->bits[bit], row, bit_of(string, number, bit));
}

bool rbir_sheet_holds(const rbir_sheet *sheet, int number, int row, const uint8_t *string) {
    int ones = ones_of(string, number);
    bool holds = true;

    for (int i = 0; i < RBIR_ONES_SLICES; i++)
        holds &= get_bit(sheet->ones[i], row) == (ones >> i & 1);
    for (int bit = 0; bit < RBIR_SHEET_BITS; bit++)
        holds &= get_bit(sheet->bits[bit], row) == bit_of(string, number, bit);
    return holds;
}

/*
 * With q and x ones in query and row, and c ones of the row in the slices read, they differ in
 * q + x - 2c bits if the query has ones there, and in q - x + 2c if zeros. The kernel subtracts by
 * inverting bits, which adds 127 - x for -x and 2 (63 - c) for -2c.
 */
void rbir_probe_sheets(const uint8_t *query, int radius, rbir_sheet_probe probes[RBIR_SHEETS]) {
    int greatest_tally = radius;

    for (int number = 0; number < RBIR_SHEETS; number++) {
        rbir_sheet_probe *probe = &probes[number];
        int ones = ones_of(query, number);

        *probe = (rbir_sheet_probe){.are_ones = ones <= RBIR_SHEET_BITS / 2};
        for (int bit = 0; bit < RBIR_SHEET_BITS; bit++)
            if (bit_of(query, number, bit) == probe->are_ones)
                probe->offsets[probe->count++] =
                    offsetof(rbir_sheet, bits) + bit * sizeof(rbir_slice);
        for (int i = 0; i < RBIR_ONES_SLICES; i++)
            probe->offsets[probe->count + i] = offsetof(rbir_sheet, ones) + i * sizeof(rbir_slice);
        greatest_tally += (probe->are_ones ? 126 : 127) - ones;
        probe->greatest_tally = greatest_tally;
    }
}
