/* Filters a run of packed photo sketches. */
#include "scheme/photo/sketch.h"

#include "scheme/block.h"

#define COMPARED_TOGETHER 32
#define ROW_BYTES (RBIR_SKETCH_NUMBERS / 2)
_Static_assert(ROW_BYTES == RBIR_BLOCK_ROW_BYTES, "a packed sketch is a row of a block");

static inline rbir_words packed_l1(rbir_words first, rbir_words second, const uint8_t *packed) {
    const uint64_t upper_halves = 0xf0f0f0f0f0f0f0f0;
    rbir_words words = rbir_load_words(packed);

    return rbir_word_l1(first, words & upper_halves) +
           rbir_word_l1(second, words << 4 & upper_halves);
}

/* Gives the L1 distances of a block's rows, and a bit for each that is near enough. */
static inline unsigned measure_block(const uint8_t *restrict point, const uint8_t *block, int most,
                                     uint16_t *restrict l1) {
#ifdef __AVX2__
    rbir_words parts[RBIR_BLOCK_LOADS];

    for (int load = 0; load < RBIR_BLOCK_LOADS; load++)
        parts[load] = packed_l1(rbir_spread_row(point), rbir_spread_row(point + ROW_BYTES),
                                block + load * sizeof(rbir_words));
    _mm_storeu_si128((__m128i *)l1, rbir_sums_of_rows(parts));
    return rbir_rows_within(parts, most);
#else
    unsigned rows = 0;

    for (int row = 0; row < RBIR_BLOCK_ROWS; row++, block += ROW_BYTES) {
        rbir_words parts = {0};

        for (size_t at = 0; at < ROW_BYTES; at += sizeof parts)
            parts += packed_l1(rbir_load_words(point + at), rbir_load_words(point + ROW_BYTES + at),
                               block + at);
        l1[row] = (uint16_t)rbir_sum_of_words(parts);
        rows |= (unsigned)(l1[row] <= most) << row;
    }
    return rows;
#endif
}

/* Pads the numbers to whole vectors first. */
static inline int least_of(uint16_t *numbers, int count) {
    uint16_t least = UINT16_MAX;

    memset(numbers + count, UINT8_MAX, COMPARED_TOGETHER * sizeof *numbers);
    for (int i = 0; i < ((count + COMPARED_TOGETHER - 1) & -COMPARED_TOGETHER); i++)
        least = numbers[i] < least ? numbers[i] : least;
    return least;
}

int RBIR_THIS_PATH(rbir_photo_filter)(const rbir_photo_query *prepared, const rbir_sketch_run *run,
                                      double limit, rbir_candidate *candidates) {
    const rbir_photo_query query = *prepared;
    const rbir_sketch_run rows = *run;
    double reach = limit / RBIR_SKETCH_UNIT + query.slack;
    int most = limit < 0 ? -1 : reach < INT16_MAX ? (int)reach : INT16_MAX;
    uint64_t near[RBIR_MAX_SKETCH_RUN / 64] = {0};
    uint16_t l1[RBIR_MAX_SKETCH_RUN + COMPARED_TOGETHER];
    int count = 0;

    for (int first = 0; first < rows.count; first += RBIR_BLOCK_ROWS) {
        const uint8_t *block = rows.heads + (size_t)first * ROW_BYTES;

        rbir_prefetch_upcoming_block(&rows, block);
        near[first / 64] |= (uint64_t)measure_block(query.point, block, most, l1 + first)
                            << first % 64;
    }
    for (int first = 0; first < rows.count; first += 64) {
        uint64_t bits = near[first / 64];

        if (rows.count - first < 64)
            bits &= ((uint64_t)1 << (rows.count - first)) - 1;
        for (; bits; bits &= bits - 1) {
            int row = first + __builtin_ctzll(bits);

            candidates[count++] =
                (rbir_candidate){rbir_float_below(rbir_photo_bound(&query, l1[row])), row};
        }
    }
    if (rows.floor)
        *rows.floor = rbir_float_below(rbir_photo_bound(&query, least_of(l1, rows.count)));
    return count;
}
