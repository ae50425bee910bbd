/* Scheme copy: what its parts, and the search for copies, share. */
#ifndef RBIR_SCHEME_COPY_COPY_H
#define RBIR_SCHEME_COPY_COPY_H

#include "scheme/copy/mellin.h"
#include "scheme/scheme.h"

#define RBIR_COPY_BITS RBIR_MELLIN_BITS
#define RBIR_COPY_BYTES (RBIR_COPY_BITS / 8)
#define RBIR_COPY_HEAD_BYTES (RBIR_COPY_BYTES / 2)
#define RBIR_MAX_COPY_VARIANTS 28

/* A steeper window bears central crops better, and other crops and watermarks worse. */
#define RBIR_COPY_SLOPE 50

/* The view that a stored signature describes. */
static inline rbir_view rbir_copy_view(int32_t width, int32_t height) {
    return (rbir_view){{{50, 50}, {100, 100}, RBIR_COPY_SLOPE}, {width, height}};
}

/* Describes another view of the picture that was last extracted in this workspace. */
void rbir_copy_describe(const rbir_picture *picture, void *workspace, const rbir_view *view,
                        uint8_t *signature);

/*
 * Writes distinct signatures, the picture's own first, that its original or its copies may lie
 * near, and returns their number. The workspace is the scheme's.
 */
int rbir_copy_variants(const rbir_picture *picture, void *workspace,
                       uint8_t signatures[RBIR_MAX_COPY_VARIANTS][RBIR_COPY_BYTES]);

RBIR_DECLARE_KERNEL(double, rbir_copy_distance, const uint8_t *a, const uint8_t *b);
RBIR_DECLARE_KERNEL(int, rbir_copy_filter, const uint8_t *query, const rbir_sketch_run *run,
                    double limit, rbir_candidate *candidates);

#endif
