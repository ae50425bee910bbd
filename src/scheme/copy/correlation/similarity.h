/* The rotation, scale and mirroring between two pictures, read from their Fourier-Mellin waves. */
#ifndef RBIR_SCHEME_COPY_CORRELATION_SIMILARITY_H
#define RBIR_SCHEME_COPY_CORRELATION_SIMILARITY_H

#include "scheme/copy/mellin.h"

typedef struct rbir_similarity {
    /* From the first picture to the second, each of unit area. Its negative fits as well. */
    float matrix[2][2];
    int32_t strength;
} rbir_similarity;

/* Finds the best fit without mirroring, and then the best with it. */
RBIR_DECLARE_KERNEL(void, rbir_find_similarities, const rbir_waves *from, const rbir_waves *to,
                    rbir_similarity *found);

#endif
