/* Scheme copy: its extraction and its table. */
#include "scheme/copy/copy.h"

#include "scheme/bits.h"

/* A flat picture has only its color: a third of the bits counts up to each channel's level. */
static void describe_color(const rbir_picture *picture, uint8_t *signature) {
    for (int channel = 0; channel < 3; channel++) {
        int32_t sum = 0;

        for (int i = 0; i < RBIR_PIXELS; i++)
            sum += picture->planes[channel][i];
        for (int bit = channel; bit < sum / RBIR_PIXELS * RBIR_COPY_BITS / 255; bit += 3)
            signature[bit / 8] |= 0x80 >> bit % 8;
    }
}

void rbir_copy_describe(const rbir_picture *picture, void *workspace, const rbir_view *view,
                        uint8_t *signature) {
    static const uint8_t flat[RBIR_COPY_BYTES];

    RBIR_KERNEL(rbir_mellin_describe)(workspace, view, signature);
    if (memcmp(signature, flat, sizeof flat) == 0)
        describe_color(picture, signature);
}

static void extract(const rbir_picture *picture, void *workspace, uint8_t *signature) {
    rbir_view view = rbir_copy_view(picture->width, picture->height);

    RBIR_KERNEL(rbir_mellin_prepare)(picture, workspace);
    rbir_copy_describe(picture, workspace, &view, signature);
}

static double distance(const uint8_t *a, const uint8_t *b) {
    return RBIR_KERNEL(rbir_copy_distance)(a, b);
}

static void weights(const uint8_t *signature, int32_t *weights) {
    rbir_weights_of_bits(signature, RBIR_COPY_BITS, weights);
}

/* A signature is its own sketch and its own prepared query. */
static void sketch(const uint8_t *signature, uint8_t *sketch) {
    memcpy(sketch, signature, RBIR_COPY_BYTES);
}

static void prepare(const uint8_t *query, void *prepared) {
    sketch(query, prepared);
}

static int filter(const void *prepared, const rbir_sketch_run *run, double limit,
                  rbir_candidate *candidates) {
    return RBIR_KERNEL(rbir_copy_filter)(prepared, run, limit, candidates);
}

static const rbir_sketcher sketcher = {
    .head_bytes = RBIR_COPY_HEAD_BYTES,
    .tail_bytes = RBIR_COPY_BYTES - RBIR_COPY_HEAD_BYTES,
    .sketch = sketch,
    .prepared_bytes = RBIR_COPY_BYTES,
    .prepare = prepare,
    .filter = filter,
    .counts_bits = true,
};

const rbir_scheme rbir_copy_scheme = {
    .number = RBIR_SCHEME_COPY,
    .name = "copy",
    .bits = RBIR_COPY_BITS,
    .bytes = RBIR_COPY_BYTES,
    .check = rbir_accept_any_bits,
    .workspace_bytes = sizeof(rbir_mellin_workspace),
    .extract = extract,
    .distance = distance,
    .distance_nanoseconds = 5,
    .sketcher = &sketcher,
    .theta = 0.05,
    .facet_count = RBIR_COPY_BITS,
    .facet = rbir_facet_of_bit,
    .weights = weights,
    .ground = rbir_ground_of_bits,
};
