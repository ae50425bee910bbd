/* Projects features, and quantizes the result. */
#include "regions/encode.h"

#include "feature/pair_product.h"

#define TWINS (RBIR_FEATURES / 2)
#define MAX_COORDINATE 255
#define VECTORS (RBIR_BATCH / RBIR_PAIR_LANES)

typedef rbir_pair_lanes vector;
typedef int16_t halves __attribute__((vector_size(sizeof(vector))));

/* One 32-bit number, or two of 16 bits, for each region of a batch. */
typedef union lanes {
    int32_t numbers[RBIR_BATCH];
    int16_t pairs[RBIR_BATCH][2];
    vector vectors[VECTORS];
} lanes;

static inline vector spread_pair(const int16_t *numbers) {
    int32_t pair;

    memcpy(&pair, numbers, sizeof pair);
    return (vector){0} + pair;
}

static inline int twin_of(int feature) {
    int row_length = RBIR_PATCH_CELLS * RBIR_GRADIENT_BINS;
    int bin = feature % RBIR_GRADIENT_BINS;

    return (RBIR_PATCH_CELLS - 1 - feature / row_length) * row_length + feature % row_length - bin +
           (RBIR_GRADIENT_BINS - bin) % RBIR_GRADIENT_BINS;
}

static void fold(const rbir_features *restrict features, lanes *restrict sums,
                 lanes *restrict differences) {
    for (int pair = 0; pair < TWINS / 2; pair++) {
        const int16_t *first = features->values[2 * pair], *second = features->values[2 * pair + 1];
        const int16_t *first_twin = features->values[twin_of(2 * pair)];
        const int16_t *second_twin = features->values[twin_of(2 * pair + 1)];

        for (int lane = 0; lane < RBIR_BATCH; lane++) {
            sums[pair].pairs[lane][0] = (int16_t)(first[lane] + first_twin[lane]);
            sums[pair].pairs[lane][1] = (int16_t)(second[lane] + second_twin[lane]);
            differences[pair].pairs[lane][0] = (int16_t)(first[lane] - first_twin[lane]);
            differences[pair].pairs[lane][1] = (int16_t)(second[lane] - second_twin[lane]);
        }
    }
}

static inline void project(const lanes *folded, const int16_t *weights, int32_t offset,
                           lanes *result) {
    vector sums[VECTORS];

    for (int index = 0; index < VECTORS; index++)
        sums[index] = (vector){0} + offset;
#pragma GCC unroll 4
    for (int pair = 0; pair < TWINS / 2; pair++)
        for (int index = 0; index < VECTORS; index++)
            sums[index] +=
                rbir_multiply_pairs(folded[pair].vectors[index], spread_pair(weights + 2 * pair));
    for (int index = 0; index < VECTORS; index++)
        result->vectors[index] = sums[index];
}

/* Keeps the few least keys of each lane, in order. */
static void keep_least(const lanes *restrict keys,
                       int32_t nearest[restrict RBIR_NEAREST_CENTROIDS][RBIR_BATCH]) {
    int32_t least[RBIR_NEAREST_CENTROIDS][RBIR_BATCH];

    for (int rank = 0; rank < RBIR_NEAREST_CENTROIDS; rank++)
        for (int lane = 0; lane < RBIR_BATCH; lane++)
            least[rank][lane] = INT32_MAX;
    for (int centroid = 0; centroid < RBIR_CENTROIDS; centroid++)
        for (int lane = 0; lane < RBIR_BATCH; lane++) {
            int32_t key = keys[centroid].numbers[lane];

            for (int rank = 0; rank < RBIR_NEAREST_CENTROIDS; rank++) {
                int32_t held = least[rank][lane];

                least[rank][lane] = key < held ? key : held;
                key = key < held ? held : key;
            }
        }
    memcpy(nearest, least, sizeof least);
}

static void find_nearest(const lanes *values, int codebook,
                         int32_t nearest[RBIR_NEAREST_CENTROIDS][RBIR_BATCH]) {
    lanes point[RBIR_CODEBOOK_DIMENSIONS / 2], keys[RBIR_CENTROIDS];

    for (int pair = 0; pair < RBIR_CODEBOOK_DIMENSIONS / 2; pair++)
        for (int lane = 0; lane < RBIR_BATCH; lane++)
            for (int half = 0; half < 2; half++)
                point[pair].pairs[lane][half] = (int16_t)rbir_clamp(
                    values[2 * pair + half].numbers[lane] >> RBIR_PROJECTION_SHIFT, -MAX_COORDINATE,
                    MAX_COORDINATE);
    for (int centroid = 0; centroid < RBIR_CENTROIDS; centroid++)
        for (int index = 0; index < VECTORS; index++) {
            const int16_t *center = rbir_region_centroids[codebook * RBIR_CENTROIDS + centroid];
            vector distance = {0};

            for (int pair = 0; pair < RBIR_CODEBOOK_DIMENSIONS / 2; pair++) {
                vector gap = (vector)((halves)point[pair].vectors[index] -
                                      (halves)spread_pair(center + 2 * pair));

                distance += rbir_multiply_pairs(gap, gap);
            }
            keys[centroid].vectors[index] = distance * RBIR_CENTROIDS + centroid;
        }
    keep_least(keys, nearest);
}

static void quantize(const lanes *restrict values, rbir_codes *restrict codes) {
    for (int codebook = 0; codebook < RBIR_CODEBOOKS; codebook++)
        find_nearest(values + codebook * RBIR_CODEBOOK_DIMENSIONS, codebook,
                     codes->nearest[codebook]);
    memset(codes->signature, 0, sizeof codes->signature);
    for (int half = 0; half < 2; half++)
        for (int bit = 0; bit < 32; bit++)
            for (int lane = 0; lane < RBIR_BATCH; lane++)
                codes->signature[half][lane] |=
                    (uint32_t)values[RBIR_FIRST_BIT_ROW + 32 * half + bit].numbers[lane] >>
                    31 << bit;
    for (int lane = 0; lane < RBIR_BATCH; lane++)
        codes->lean[lane] = values[RBIR_LEAN_ROW].numbers[lane] >> RBIR_PROJECTION_SHIFT;
}

void RBIR_THIS_PATH(rbir_encode_features)(const rbir_features *features, int flips,
                                          rbir_codes *codes) {
    lanes sums[TWINS / 2], differences[TWINS / 2];
    lanes even[RBIR_PROJECTION_ROWS], odd[RBIR_PROJECTION_ROWS], values[RBIR_PROJECTION_ROWS];

    fold(features, sums, differences);
    for (int row = 0; row < RBIR_PROJECTION_ROWS; row++) {
        project(sums, rbir_region_projection[row], rbir_region_offsets[row], &even[row]);
        project(differences, rbir_region_projection[row] + TWINS, 0, &odd[row]);
    }
    for (int lane = 0; lane < RBIR_BATCH; lane++)
        even[RBIR_LETTERING_ROW].numbers[lane] +=
            RBIR_LETTERING_STRENGTH_WEIGHT * features->strengths[lane];
    for (int other = 0; other < flips; other++) {
        lanes negated; /* all ones or all zeros */

        for (int lane = 0; lane < RBIR_BATCH; lane++) {
            codes[other].flipped[lane] = (odd[RBIR_LEAN_ROW].numbers[lane] < 0) ^ other;
            negated.numbers[lane] = -codes[other].flipped[lane];
        }
        for (int row = 0; row < RBIR_PROJECTION_ROWS; row++)
            for (int index = 0; index < VECTORS; index++)
                values[row].vectors[index] = even[row].vectors[index] - negated.vectors[index] +
                                             (odd[row].vectors[index] ^ negated.vectors[index]);
        quantize(values, &codes[other]);
    }
}
