/* Scheme pdq: its raster, its orientations and its table. */
#include "scheme/pdq/pdq.h"

#include <stdlib.h>

#include "feature/sine.h"
#include "image/image.h"
#include "scheme/bits.h"
#include "scheme/pdq/transform.h"

#define FREQUENCIES RBIR_PDQ_FREQUENCIES

/*
 * The reference hasher picks single pixels of a large image, so only the image's full size gives
 * its bits. Past this many pixels, memory counts for more.
 */
#define MOST_PIXELS (INT64_C(1) << 25)

static rbir_pdq_cosines cosines;

__attribute__((constructor)) static void fill_cosines(void) {
    for (int cell = 0; cell < RBIR_PDQ_CELLS; cell++)
        for (int place = 0; place < FREQUENCIES; place++)
            cosines.of_cell[cell][place] = rbir_rounded_cosine(
                (place + 1) * (2 * cell + 1) * (RBIR_SINE_TURN / 4 / RBIR_PDQ_CELLS),
                RBIR_PDQ_COSINE_ONE);
}

void rbir_pdq_choose_size(rbir_raster *raster) {
    raster->width = raster->box.right - raster->box.left;
    raster->height = raster->box.bottom - raster->box.top;
    while ((int64_t)raster->width * raster->height > MOST_PIXELS) {
        raster->width = (raster->width + 1) / 2;
        raster->height = (raster->height + 1) / 2;
    }
}

/* An image is flipped first and transposed afterwards. */
static const struct {
    bool flips_rows, flips_columns, transposes;
} orientations[RBIR_PDQ_ORIENTATIONS] = {
    {false, false, false}, {false, true, true},  {true, true, false},  {true, false, true},
    {true, false, false},  {false, true, false}, {false, false, true}, {true, true, true},
};

/* A flip negates the odd frequencies along it, which lie at the even places. */
static void hash_in_orientation(const int32_t *terms, int number, uint8_t *hash) {
    int32_t turned[RBIR_PDQ_TERMS];

    for (int row = 0; row < FREQUENCIES; row++)
        for (int column = 0; column < FREQUENCIES; column++) {
            int32_t term = terms[row * FREQUENCIES + column];
            bool negates = (orientations[number].flips_rows && row % 2 == 0) !=
                           (orientations[number].flips_columns && column % 2 == 0);

            turned[orientations[number].transposes ? column * FREQUENCIES + row
                                                   : row * FREQUENCIES + column] =
                negates ? -term : term;
        }
    RBIR_KERNEL(rbir_pdq_take_bits)(turned, hash);
}

void rbir_pdq_describe(const rbir_raster *gray, rbir_pdq *pdq) {
    int32_t terms[RBIR_PDQ_TERMS];

    pdq->quality = RBIR_KERNEL(rbir_pdq_transform)(gray, &cosines, terms);
    for (int number = 0; number < RBIR_PDQ_ORIENTATIONS; number++)
        hash_in_orientation(terms, number, pdq->hashes[number]);
}

rbir_status rbir_read_pdq(rbir_reading *reading, const rbir_box *region, rbir_pdq *pdq) {
    rbir_raster gray = {
        .kind = RBIR_RASTER_GRAY, .is_as_stored = true, .choose_size = rbir_pdq_choose_size};
    rbir_status status = rbir_read_raster(reading, region, &gray);

    if (status == RBIR_OK)
        rbir_pdq_describe(&gray, pdq);
    free(gray.planes);
    return status;
}

static double distance(const uint8_t *a, const uint8_t *b) {
    return RBIR_KERNEL(rbir_pdq_distance)(a, b);
}

static void weights(const uint8_t *signature, int32_t *weights) {
    rbir_weights_of_bits(signature, RBIR_PDQ_BITS, weights);
}

/* A signature is its own sketch and its own prepared query. */
static void sketch(const uint8_t *signature, uint8_t *sketch) {
    memcpy(sketch, signature, RBIR_PDQ_BYTES);
}

static void prepare(const uint8_t *query, void *prepared) {
    sketch(query, prepared);
}

static int filter(const void *prepared, const rbir_sketch_run *run, double limit,
                  rbir_candidate *candidates) {
    return RBIR_KERNEL(rbir_pdq_filter)(prepared, run, limit, candidates);
}

static const rbir_sketcher sketcher = {
    .head_bytes = RBIR_PDQ_BYTES,
    .sketch = sketch,
    .prepared_bytes = RBIR_PDQ_BYTES,
    .prepare = prepare,
    .filter = filter,
    .counts_bits = true,
};

const rbir_scheme rbir_pdq_scheme = {
    .number = RBIR_SCHEME_PDQ,
    .name = "pdq",
    .bits = RBIR_PDQ_BITS,
    .bytes = RBIR_PDQ_BYTES,
    .check = rbir_accept_any_bits,
    .distance = distance,
    .distance_nanoseconds = 4,
    .sketcher = &sketcher,
    .theta = 0.05,
    .facet_count = RBIR_PDQ_BITS,
    .facet = rbir_facet_of_bit,
    .weights = weights,
    .ground = rbir_ground_of_bits,
};
