/*
 * Reads each input as the text form of a signature, and as the binary forms of one and of two.
 * What is accepted must be safe to measure.
 */
#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../unit/seeded.h"
#include "scheme/input.h"

/* Mutation seldom keeps a scheme's totals, so one input in this many is made anew from pictures. */
#define FRESH_ONE_IN 2000

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);

static void measure(const rbir_scheme *scheme, const uint8_t *a, const uint8_t *b) {
    int32_t weights[RBIR_MAX_BINS] = {0};
    int64_t total = 0;
    double distance = scheme->distance(a, b);

    assert(isfinite(distance) && distance >= 0);
    assert(distance == scheme->distance(b, a));
    assert(scheme->distance(a, a) == 0);

    scheme->weights(a, weights);
    for (int bin = 0; bin < RBIR_MAX_BINS; bin++) {
        assert(weights[bin] >= 0);
        total += weights[bin];
    }
    assert(total > 0);
}

/* Copies end where the value ends, so that ASan sees any read past it. */
static uint8_t *copy_of(const uint8_t *data, size_t size, size_t zeros) {
    uint8_t *copy = calloc(size + zeros, 1);

    assert(copy);
    return memcpy(copy, data, size);
}

static void read_text(const uint8_t *data, size_t size) {
    char *text = (char *)copy_of(data, size, 1);
    rbir_input input = {0};
    const char *digits;

    if (rbir_split_text(&input, text, &digits)) {
        uint8_t bytes[RBIR_MAX_SIGNATURE_BYTES];

        for (int i = 0; i < input.scheme->bytes; i++) {
            char pair[] = {digits[2 * i], digits[2 * i + 1], '\0'};
            char *end;

            bytes[i] = (uint8_t)strtoul(pair, &end, 16);
            assert(end == pair + 2);
        }
        if (rbir_check_bytes(&input, bytes))
            measure(input.scheme, bytes, bytes);
    } else {
        assert(input.fault[0] && input.fault[strlen(input.fault) - 1] == '.');
    }
    free(text);
}

static void read_binary(const uint8_t *first, const uint8_t *second, size_t size) {
    uint8_t *a = copy_of(first, size, 0);
    uint8_t *b = copy_of(second, size, 0);
    rbir_input a_input = {0};
    rbir_input b_input = {0};

    if (rbir_check_binary(&a_input, a, size) && rbir_check_binary(&b_input, b, size) &&
        a_input.scheme == b_input.scheme)
        measure(a_input.scheme, a + 1, b + 1);
    free(a);
    free(b);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    read_text(data, size);
    read_binary(data, data, size);
    read_binary(data, data + size / 2, size / 2);
    return 0;
}

/* Writes the binary form of a signature of overlapping boxes. */
static size_t extract_drawn(const rbir_scheme *scheme, uint64_t *seed, uint8_t *binary) {
    static rbir_picture picture;
    void *workspace = aligned_alloc(64, (scheme->workspace_bytes / 64 + 1) * 64);

    picture = (rbir_picture){.width = RBIR_SIDE, .height = RBIR_SIDE};
    for (int box = seeded_below(seed, 40); box > 0; box--) {
        int left = seeded_below(seed, RBIR_SIDE);
        int top = seeded_below(seed, RBIR_SIDE);
        int width = 1 + seeded_below(seed, RBIR_SIDE - left);
        int bottom = top + seeded_below(seed, RBIR_SIDE - top);

        for (int plane = 0; plane < 3; plane++)
            for (int y = top, level = seeded_below(seed, 256); y <= bottom; y++)
                memset(&picture.planes[plane][y * RBIR_SIDE + left], level, width);
    }
    binary[0] = scheme->number;
    if (scheme->extract)
        scheme->extract(&picture, workspace, binary + 1);
    else
        memcpy(binary + 1, picture.planes[0] + RBIR_PIXELS / 2, scheme->bytes);
    free(workspace);
    return 1 + scheme->bytes;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned int random) {
    uint64_t seed = random;
    uint8_t binary[1 + RBIR_MAX_SIGNATURE_BYTES];

    if (max_size < 3 * sizeof binary || seeded_below(&seed, FRESH_ONE_IN) > 0)
        return LLVMFuzzerMutate(data, size, max_size);

    const rbir_scheme *scheme = rbir_scheme_by_number(1 + seeded_below(&seed, RBIR_LAST_SCHEME));
    if (seeded_below(&seed, 2)) {
        size = extract_drawn(scheme, &seed, data);
        return size + extract_drawn(scheme, &seed, data + size);
    }

    extract_drawn(scheme, &seed, binary);
    size = snprintf((char *)data, max_size, "%s:", scheme->name);
    for (int i = 1; i <= scheme->bytes; i++)
        size += snprintf((char *)data + size, max_size - size, "%02x", binary[i]);
    return size;
}
