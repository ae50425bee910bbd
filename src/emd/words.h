/* For kernels: the path's widest vector, as words that each hold eight bytes, 64 bits or a number.
 */
#ifndef RBIR_EMD_WORDS_H
#define RBIR_EMD_WORDS_H

#include <stdint.h>
#include <string.h>

#ifdef __x86_64__
#include <immintrin.h>
#endif

#if defined(__AVX512BW__)
#define RBIR_WORDS 8
#elif defined(__AVX2__)
#define RBIR_WORDS 4
#else
#define RBIR_WORDS 2
#endif

typedef uint64_t rbir_words __attribute__((vector_size(8 * RBIR_WORDS)));

static inline rbir_words rbir_load_words(const uint8_t *bytes) {
    rbir_words words;

    memcpy(&words, bytes, sizeof words);
    return words;
}

/* For each word, the sum of the absolute differences of its bytes. */
static inline rbir_words rbir_word_l1(rbir_words a, rbir_words b) {
#if defined(__AVX512BW__)
    return (rbir_words)_mm512_sad_epu8((__m512i)a, (__m512i)b);
#elif defined(__AVX2__)
    return (rbir_words)_mm256_sad_epu8((__m256i)a, (__m256i)b);
#elif defined(__x86_64__)
    return (rbir_words)_mm_sad_epu8((__m128i)a, (__m128i)b);
#else
    typedef uint8_t bytes __attribute__((vector_size(sizeof(rbir_words))));
    bytes is_greater = (bytes)((bytes)a > (bytes)b);
    rbir_words distances =
        (rbir_words)((((bytes)a - (bytes)b) & is_greater) | (((bytes)b - (bytes)a) & ~is_greater));
    rbir_words sums = (distances & 0x00ff00ff00ff00ff) + (distances >> 8 & 0x00ff00ff00ff00ff);

    sums += sums >> 16;
    return (sums + (sums >> 32)) & 0xffff;
#endif
}

static inline uint64_t rbir_sum_of_words(rbir_words words) {
    uint64_t sum = 0;

    for (int i = 0; i < RBIR_WORDS; i++)
        sum += words[i];
    return sum;
}

#endif
