/* The transportation problem of a scheme of plain bits. */
#include "scheme/bits.h"

#define MOST_BITS (RBIR_MAX_BINS / 2)

static char facet_names[MOST_BITS][sizeof "bit 000"];

__attribute__((constructor)) static void name_facets(void) {
    for (int bit = 1; bit <= MOST_BITS; bit++) {
        char *digits = stpcpy(facet_names[bit - 1], "bit ");

        digits[0] = (char)('0' + bit / 100);
        digits[1] = (char)('0' + bit / 10 % 10);
        digits[2] = (char)('0' + bit % 10);
    }
}

const char *rbir_accept_any_bits(const uint8_t *signature) {
    (void)signature;
    return NULL;
}

rbir_facet rbir_facet_of_bit(int index) {
    return (rbir_facet){facet_names[index], 2 * index, 2};
}

void rbir_weights_of_bits(const uint8_t *signature, int bits, int32_t *weights) {
    for (int bin = 0; bin < 2 * bits; bin++)
        weights[bin] = (signature[bin / 16] >> (7 - bin / 2 % 8) & 1) == bin % 2;
}

int32_t rbir_ground_of_bits(int from_bin, int to_bin) {
    return from_bin == to_bin ? 0 : RBIR_GROUND_ONE;
}
