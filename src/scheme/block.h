/* For filters whose heads have 32 bytes: vector leaves that judge a block of rows at once. */
#ifndef RBIR_SCHEME_BLOCK_H
#define RBIR_SCHEME_BLOCK_H

#include "emd/words.h"
#include "scheme/sketch.h"

#define RBIR_BLOCK_ROWS 8
#define RBIR_BLOCK_ROW_BYTES 32

static inline void rbir_prefetch_upcoming_block(const rbir_sketch_run *run, const uint8_t *block) {
    for (int at = 0; at < RBIR_BLOCK_ROWS * RBIR_BLOCK_ROW_BYTES; at += 64)
        rbir_prefetch_upcoming(run, block + at);
}

#ifdef __AVX2__
#define RBIR_BLOCK_LOADS (RBIR_BLOCK_ROWS * RBIR_BLOCK_ROW_BYTES / (int)sizeof(rbir_words))

/* One row's bytes, in the place of every row. */
static inline rbir_words rbir_spread_row(const uint8_t *row) {
    __m256i bytes = _mm256_loadu_si256((const __m256i *)row);

#ifdef __AVX512BW__
    return (rbir_words)_mm512_broadcast_i64x4(bytes);
#else
    return (rbir_words)bytes;
#endif
}

#ifdef __AVX512VPOPCNTDQ__
/* For each word of one load of a block, the number of bits that differ from this row's. */
static inline rbir_words rbir_differing_in_load(const uint8_t *row, const uint8_t *block,
                                                int load) {
    return (rbir_words)_mm512_popcnt_epi64(
        (__m512i)(rbir_spread_row(row) ^ rbir_load_words(block + load * sizeof(rbir_words))));
}
#endif

/* The sum of each row's four numbers, in 16 bits. All sums are below 2^15. */
static inline __m128i rbir_sums_of_rows(const rbir_words *numbers) {
    rbir_words first = numbers[0] | numbers[1] << 16 | numbers[2] << 32 | numbers[3] << 48;

#ifdef __AVX512BW__
    __m512i packed = (__m512i)first;

    packed += _mm512_shuffle_epi32(packed, _MM_PERM_BADC);
    packed += _mm512_permutex_epi64(packed, _MM_SHUFFLE(1, 0, 3, 2));
    return _mm_unpacklo_epi16(_mm512_castsi512_si128(packed), _mm512_extracti32x4_epi32(packed, 2));
#else
    __m256i packed = (__m256i)first;
    __m256i later = (__m256i)(numbers[4] | numbers[5] << 16 | numbers[6] << 32 | numbers[7] << 48);
    __m256i both = _mm256_unpacklo_epi64(packed, later) + _mm256_unpackhi_epi64(packed, later);

    return _mm256_castsi256_si128(both) + _mm256_extracti128_si256(both, 1);
#endif
}

/* A bit for each row whose four numbers add up to at most `most`. */
static inline unsigned rbir_rows_within(const rbir_words *numbers, int most) {
#ifdef __AVX512VL__
    return _mm_cmple_epi16_mask(rbir_sums_of_rows(numbers), _mm_set1_epi16((int16_t)most));
#else
    __m128i beyond = _mm_cmpgt_epi16(rbir_sums_of_rows(numbers), _mm_set1_epi16((int16_t)most));

    return ~(unsigned)_mm_movemask_epi8(_mm_packs_epi16(beyond, beyond)) & 0xff;
#endif
}
#endif

#endif
