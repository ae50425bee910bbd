/* Scans postings. */
#include "regions/postings.h"

#include "regions/pairs.h"

#ifdef __AVX512VPOPCNTDQ__
#include <immintrin.h>

#define LANES 8

int RBIR_THIS_PATH(rbir_find_agreeing)(const rbir_posting *postings, int count,
                                       const rbir_posting_search *search, uint16_t *places) {
    const __m512i even = _mm512_setr_epi64(0, 2, 4, 6, 8, 10, 12, 14);
    const __m512i odd = _mm512_setr_epi64(1, 3, 5, 7, 9, 11, 13, 15);
    __mmask8 not_past = 0xFF;
    int found = 0;

    for (int at = 0; at < count && not_past == 0xFF; at += LANES) {
        int left = count - at < LANES ? count - at : LANES;
        unsigned halves = (1U << 2 * left) - 1;
        __m512i low = _mm512_maskz_loadu_epi64(halves, postings + at);
        __m512i high = _mm512_maskz_loadu_epi64(halves >> LANES,
                                                postings + at + (left > LANES / 2) * LANES / 2);
        __m256i keys = _mm512_cvtepi64_epi32(_mm512_permutex2var_epi64(low, even, high));
        __m512i signatures = _mm512_permutex2var_epi64(low, odd, high);
        unsigned agreeing = 0;

        not_past = _mm256_mask_cmple_epu32_mask((1U << left) - 1, keys,
                                                _mm256_set1_epi32((int)search->last_key));
        for (int i = 0; i < search->entry_count; i++)
            agreeing |= _mm512_cmple_epu64_mask(
                _mm512_popcnt_epi64(signatures ^
                                    _mm512_set1_epi64((long long)search->entries[i].signature)),
                _mm512_set1_epi64(RBIR_AGREEING_BITS));
        agreeing &=
            _mm256_mask_cmpge_epu32_mask(not_past, keys, _mm256_set1_epi32((int)search->first_key));
        for (; agreeing; agreeing &= agreeing - 1)
            places[found++] = at + __builtin_ctz(agreeing);
    }
    return found;
}
#else
int RBIR_THIS_PATH(rbir_find_agreeing)(const rbir_posting *postings, int count,
                                       const rbir_posting_search *search, uint16_t *places) {
    int found = 0, at = 0;

    while (at < count && postings[at].key < search->first_key)
        at++;
    for (; at < count && postings[at].key <= search->last_key; at++) {
        bool agrees = false;

        for (int i = 0; i < search->entry_count; i++)
            agrees |= rbir_signature_distance(postings[at].signature,
                                              search->entries[i].signature) <= RBIR_AGREEING_BITS;
        places[found] = at;
        found += agrees;
    }
    return found;
}
#endif
