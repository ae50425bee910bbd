/*
 * Excerpts tell apart the members of a crowd of like pictures, far faster than comparing them does.
 * An excerpt holds a picture's luma at the places in which the crowd varies most.
 */
#ifndef RBIR_COMPARE_EXCERPT_H
#define RBIR_COMPARE_EXCERPT_H

#include "base/vector.h"
#include "image/image.h"

#define RBIR_EXCERPT_PLACES 2048
#define RBIR_GRAIN_SIDE 32
#define RBIR_GRAIN_UNIT 16 /* to a level */
#define RBIR_GRAIN_SAMPLES (RBIR_GRAIN_SIDE * RBIR_GRAIN_SIDE)

typedef struct rbir_excerpt_plan {
    int32_t width, height; /* of the raster that every picture is squeezed to */
    int32_t places[RBIR_EXCERPT_PLACES];
} rbir_excerpt_plan;

typedef struct rbir_excerpt {
    int32_t width, height; /* of the image */
    int32_t projection;    /* about equal for pictures that are the same */
    float noise;           /* how far saving may have moved a level */
    float grain_square;    /* the mean square of the grain; 0 unless the picture is blank */
    uint8_t levels[RBIR_EXCERPT_PLACES];
    int8_t grain[RBIR_GRAIN_SAMPLES]; /* in the middle, pixel by pixel */
} rbir_excerpt;

/* Starts a plan, for pictures of about that size. */
void rbir_size_excerpts(rbir_excerpt_plan *plan, int32_t width, int32_t height);

/* Fills a zeroed raster, whose planes the caller frees, and the part that needs no places. */
rbir_status rbir_begin_excerpt(rbir_reading *reading, const rbir_excerpt_plan *plan,
                               rbir_raster *raster, rbir_excerpt *excerpt);

/* Completes the plan from a sample of the rasters. Returns false if memory ran out. */
bool rbir_choose_places(rbir_excerpt_plan *plan, const rbir_raster *const *rasters, int count);

void rbir_finish_excerpt(const rbir_excerpt_plan *plan, const rbir_raster *raster,
                         rbir_excerpt *excerpt);

/* The sum of squared differences; or the limit, if it reaches that or the two cannot be the same.
 */
RBIR_DECLARE_KERNEL(int32_t, rbir_excerpt_distance, const rbir_excerpt *a, const rbir_excerpt *b,
                    int32_t limit);

#endif
