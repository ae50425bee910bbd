/* Counts in bit slices. Each bit of a vector is one row, and a number takes a vector per digit. */
#include "emd/slices.h"

#include <stddef.h>

#include "emd/words.h"

#define COUNT_DIGITS 6
#define SLICES_AT_ONCE 8
#define FETCHED_PER_DIGIT (RBIR_FETCHED_BY_TALLY / RBIR_TALLY_SLICES)

typedef rbir_words rows;

/* Adds two bits to a digit, and returns the carry. */
static inline rows add(rows *digit, rows a, rows b) {
#ifdef __AVX512BW__
    /* The truth tables of "two or more" and of "odd". */
    rows carry = (rows)_mm512_ternarylogic_epi64((__m512i)*digit, (__m512i)a, (__m512i)b, 0xe8);

    *digit = (rows)_mm512_ternarylogic_epi64((__m512i)*digit, (__m512i)a, (__m512i)b, 0x96);
#else
    rows carry = (a & b) | ((a ^ b) & *digit);

    *digit ^= a ^ b;
#endif
    return carry;
}

static inline void add_eight(rows *count, const rows *in) {
    rows twos[4], fours[2], carry;

    for (size_t i = 0; i < 4; i++)
        twos[i] = add(&count[0], in[2 * i], in[2 * i + 1]);
    for (size_t i = 0; i < 2; i++)
        fours[i] = add(&count[1], twos[2 * i], twos[2 * i + 1]);
    carry = add(&count[2], fours[0], fours[1]);
    for (int digit = 3; digit < COUNT_DIGITS; digit++)
        carry = add(&count[digit], carry, (rows){0});
}

static inline void count_ones(const rbir_slice_query *part, const uint8_t *slices, rows *count) {
    rows in[SLICES_AT_ONCE];
    int first = 0;

    for (; first + SLICES_AT_ONCE <= part->count; first += SLICES_AT_ONCE) {
        for (int i = 0; i < SLICES_AT_ONCE; i++)
            in[i] = rbir_load_words(slices + part->offsets[first + i]);
        add_eight(count, in);
    }
    for (int i = 0; i < SLICES_AT_ONCE; i++)
        in[i] = first + i < part->count ? rbir_load_words(slices + part->offsets[first + i])
                                        : (rows){0};
    add_eight(count, in);
}

bool RBIR_THIS_PATH(rbir_tally_slices)(const rbir_slice_query *part, bool is_first,
                                       const rbir_slices *slices, rbir_fetcher *next,
                                       rbir_tally *tally) {
    rbir_fetcher fetcher = *next;
    rows inverts_count = (rows){0} - (uint64_t)part->are_ones;
    uint64_t any = 0;

    for (size_t at = 0; at < RBIR_SLICE_BYTES; at += sizeof(rows)) {
        rows count[COUNT_DIGITS] = {{0}};
        rows carries[2] = {{0}};
        rows near = ~(rows){0};

        count_ones(part, (const uint8_t *)slices + at, count);
#pragma GCC unroll 10
        for (int digit = 0; digit < RBIR_TALLY_SLICES; digit++) {
            rows sum = is_first ? (rows){0} : rbir_load_words(tally->sums[digit] + at);
            rows ones = {0}, twice_count = {0};
            rows greatest = (rows){0} - (uint64_t)(part->greatest_tally >> digit & 1);

            if (at == 0)
                rbir_fetch_slices(&fetcher, FETCHED_PER_DIGIT);
            if (digit < RBIR_ONES_SLICES)
                ones = rbir_load_words(slices->ones[digit] + at) ^ ~inverts_count;
            if (digit >= 1 && digit <= COUNT_DIGITS)
                twice_count = count[digit - 1] ^ inverts_count;
            carries[0] = add(&sum, ones, carries[0]);
            carries[1] = add(&sum, twice_count, carries[1]);
            memcpy(tally->sums[digit] + at, &sum, sizeof sum);
            /* A higher digit that differs overrules the lower ones. */
            near = (~sum & greatest) | (~(sum ^ greatest) & near);
        }
        memcpy(tally->near + at, &near, sizeof near);
        for (size_t word = 0; word < sizeof near / sizeof any; word++)
            any |= near[word];
    }
    *next = fetcher;
    return any != 0;
}
