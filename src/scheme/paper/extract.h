/* The signature of a picture as the paper makes it (section III.C). */
#ifndef RBIR_SCHEME_PAPER_EXTRACT_H
#define RBIR_SCHEME_PAPER_EXTRACT_H

#include "feature/regions.h"

typedef struct rbir_paper_workspace {
    rbir_regions_workspace regions;
    uint8_t colors[RBIR_PIXELS];
} rbir_paper_workspace;

#define RBIR_PAPER_WORKSPACE_BYTES sizeof(rbir_paper_workspace)

void rbir_paper_extract(const rbir_picture *picture, void *workspace, uint8_t *signature);

/* Each pixel's nearest color of the paper's palette, Euclidean in RGB; the first of equals. */
RBIR_DECLARE_KERNEL(void, rbir_paper_classify, const rbir_picture *picture, uint8_t *colors);

#endif
