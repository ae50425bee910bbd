/*
 * A transaction remembers the last few images that it has read, and the decoded samples of the very
 * last. So a query image that is not a constant is decoded once rather than once per row, and so is
 * an image from which a statement makes several things, in any order. fn_extra would not do: the
 * planner evaluates each constant call by itself.
 */
#ifndef RBIR_PG_IMAGE_MEMO_H
#define RBIR_PG_IMAGE_MEMO_H

#include "pg/image.h"

#include "scheme/scheme.h"

typedef struct rbir_memo {
    rbir_status status;   /* RBIR_OK, or a fault of the image */
    rbir_reading reading; /* what it found out; its bytes are gone */
    rbir_picture picture;
    bool has_signature[RBIR_LAST_SCHEME + 1]; /* by scheme number */
    uint8_t signatures[RBIR_LAST_SCHEME + 1][RBIR_MAX_SIGNATURE_BYTES];
} rbir_memo;

/*
 * Finds or makes a memo of the image, or with a region of that part. A fault of the image is
 * raised, or else left in the memo. A memo outlasts the making of one more, and should be trusted
 * no longer.
 */
rbir_memo *rbir_memo_of(const bytea *image, const rbir_box *region, bool allow_fault);

/* Returns a JPEG or raises an error. */
bytea *rbir_thumbnail_of(const bytea *image, int32 size);

/* Makes a value of an image's raster. Results are remembered by this struct's address. */
typedef struct rbir_raster_function {
    void (*choose_size)(rbir_raster *raster);
    bytea *(*compute)(const rbir_raster *raster); /* returns palloc'd memory or raises an error */
    bool is_as_stored;
    bool is_rgba; /* or else gray */
} rbir_raster_function;

/*
 * The function's value for the image, or with a region for that part, in the current memory
 * context. A fault of the image is raised, or else gives NULL.
 */
bytea *rbir_value_of_raster(const bytea *image, const rbir_box *region,
                            const rbir_raster_function *function, bool allow_fault);

#endif
