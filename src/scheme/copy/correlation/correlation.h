/* Whether two pictures show the same thing, judged by their pixels. */
#ifndef RBIR_SCHEME_COPY_CORRELATION_CORRELATION_H
#define RBIR_SCHEME_COPY_CORRELATION_CORRELATION_H

#include <stddef.h>

#include "image/picture.h"

extern const size_t rbir_correlation_workspace_bytes;

/*
 * From 0 to 1, after the best shift, scale, rotation, mirroring and stretch. It is symmetric, and 1
 * for equal pictures. The workspace is aligned to 64 and of any content.
 */
double rbir_correlation(const rbir_picture *a, const rbir_picture *b, void *workspace);

#endif
