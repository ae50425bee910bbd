/* Compares excerpts. The most varied places come first, so most pairs end early. */
#include "compare/summary/excerpt.h"

#include "compare/difference/tolerance.h"

#define PLACES_AT_ONCE 256

/* In levels: for rounding, and for unknown filters and a size rounded by half a pixel. */
#define LEAST_LEEWAY 4
#define RESIZING_LEEWAY 128

static bool have_grains_of_their_own(const rbir_excerpt *a, const rbir_excerpt *b) {
    int32_t products = 0;

    for (int i = 0; i < RBIR_GRAIN_SAMPLES; i++)
        products += a->grain[i] * b->grain[i];
    return rbir_is_independent_grain(
        a->grain_square, b->grain_square,
        (double)products / (RBIR_GRAIN_SAMPLES * RBIR_GRAIN_UNIT * RBIR_GRAIN_UNIT), true);
}

int32_t RBIR_THIS_PATH(rbir_excerpt_distance)(const rbir_excerpt *a, const rbir_excerpt *b,
                                              int32_t limit) {
    bool is_resized = a->width != b->width || a->height != b->height;
    float leeway = (is_resized ? RESIZING_LEEWAY : LEAST_LEEWAY) + a->noise + b->noise;
    int32_t sum = 0;

    if (!is_resized && a->grain_square > 0 && b->grain_square > 0 && have_grains_of_their_own(a, b))
        return limit;
    for (int start = 0; start < RBIR_EXCERPT_PLACES; start += PLACES_AT_ONCE) {
        const uint8_t *first = a->levels + start, *second = b->levels + start;
        uint8_t farthest = 0;

        for (int i = 0; i < PLACES_AT_ONCE; i++) {
            uint8_t distance = first[i] > second[i] ? first[i] - second[i] : second[i] - first[i];

            farthest = distance > farthest ? distance : farthest;
        }
        if (farthest > leeway)
            return limit;
        for (int i = 0; i < PLACES_AT_ONCE; i++) {
            int16_t difference = first[i] - second[i];

            sum += difference * difference;
        }
        if (sum >= limit)
            return limit;
    }
    return sum;
}
