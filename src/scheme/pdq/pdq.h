/* Scheme pdq: the hash that Meta published under that name, and moderation teams exchange. */
#ifndef RBIR_SCHEME_PDQ_PDQ_H
#define RBIR_SCHEME_PDQ_PDQ_H

#include "base/vector.h"
#include "image/reading.h"
#include "scheme/scheme.h"

#define RBIR_PDQ_BITS 256
#define RBIR_PDQ_BYTES (RBIR_PDQ_BITS / 8)

/* In PDQ's order: as it is, turned left 1 to 3 times, and flipped about four axes. */
#define RBIR_PDQ_ORIENTATIONS 8

typedef struct rbir_pdq {
    int32_t quality; /* 0 for a flat image, up to 100 */
    uint8_t hashes[RBIR_PDQ_ORIENTATIONS][RBIR_PDQ_BYTES];
} rbir_pdq;

/* For a gray raster that is_as_stored, since the reference hasher knows neither EXIF nor ICC. */
void rbir_pdq_choose_size(rbir_raster *raster);
void rbir_pdq_describe(const rbir_raster *gray, rbir_pdq *pdq);

/* Reads that raster of the image, or with a region of that part, and describes it. */
rbir_status rbir_read_pdq(rbir_reading *reading, const rbir_box *region, rbir_pdq *pdq);

RBIR_DECLARE_KERNEL(double, rbir_pdq_distance, const uint8_t *a, const uint8_t *b);
RBIR_DECLARE_KERNEL(int, rbir_pdq_filter, const uint8_t *query, const rbir_sketch_run *run,
                    double limit, rbir_candidate *candidates);

#endif
