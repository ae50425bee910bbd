/* Shrinks a picture as other programs do, so that their copies can be matched closely. */
#ifndef RBIR_COMPARE_RESIZE_H
#define RBIR_COMPARE_RESIZE_H

#include "base/vector.h"
#include "image/image.h"

typedef enum rbir_filter {
    RBIR_FILTER_CUBIC,
    RBIR_FILTER_LANCZOS,
    RBIR_FILTER_TENT,
    RBIR_FILTER_AREA,
    RBIR_FILTER_MITCHELL,
    RBIR_FILTER_HAMMING,
    /* These alias, each in a way of its own. They take 2, 4 and 8 pixels at any scale. */
    RBIR_FILTER_BILINEAR,
    RBIR_FILTER_BICUBIC,
    RBIR_FILTER_LANCZOS_4,
    /* These take whole pixels, by their centers. */
    RBIR_FILTER_BOX,
    RBIR_FILTER_NEAREST,
    RBIR_FILTERS
} rbir_filter;

#define RBIR_MOST_HALVINGS 2

/* Programs of whole numbers cut off a filter's overshoot after each pass, so their order shows. */
typedef enum rbir_passes { RBIR_UNCLIPPED, RBIR_DOWN_FIRST, RBIR_ACROSS_FIRST } rbir_passes;

typedef struct rbir_resize_method {
    rbir_filter filter;
    bool in_linear_light;
    rbir_passes passes;
    int halvings; /* by plain means of pixels, before the filter */
    /* Across and down: output pixel i covers the source from origin + i x step. */
    double origin[2];
    double step[2];
} rbir_resize_method;

#define RBIR_RESIZE_WEIGHT_BITS 14
#define RBIR_RESIZE_SAMPLE_BITS 6 /* fractional, between the two passes */
#define RBIR_RESIZE_LANES 16
#define RBIR_RESIZE_LEVELS (256 << RBIR_RESIZE_SAMPLE_BITS)

/* Output i is the sum over k < count[i] of sample (first[i] + k) x weights[i x span + k]. */
typedef struct rbir_resize_axis {
    int32_t span; /* a multiple of the lanes, padded with zeros */
    int32_t *first;
    int32_t *count;
    int16_t *weights;
} rbir_resize_axis;

typedef struct rbir_resizer {
    const rbir_raster *source;
    rbir_raster *target;
    rbir_resize_axis axes[2];
    int32_t *sums; /* these two hold a row */
    int16_t *row;
    uint8_t *ring; /* if across is first: the latest rows after that, as many as a span down */
    rbir_passes passes;
    bool in_linear_light;
    int16_t to_linear[256];
    uint8_t from_linear[RBIR_RESIZE_LEVELS];
} rbir_resizer;

/* The method that lays the target exactly on the source. */
rbir_resize_method rbir_stretching(rbir_filter filter, const rbir_raster *source,
                                   const rbir_raster *target);

/* Returns false if memory ran out. Close it either way. */
bool rbir_open_resizer(rbir_resizer *resizer, const rbir_resize_method *method,
                       const rbir_raster *source, rbir_raster *target);
void rbir_close_resizer(rbir_resizer *resizer);

/* Fills that part of one plane of the target. */
RBIR_DECLARE_KERNEL(void, rbir_resize, const rbir_resizer *resizer, int plane, rbir_box part);

#endif
