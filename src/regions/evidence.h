/* Weighs whether the links under a map show a shared part, and finds its extent. */
#ifndef RBIR_REGIONS_EVIDENCE_H
#define RBIR_REGIONS_EVIDENCE_H

#include "regions/layout.h"

typedef struct rbir_placing {
    const rbir_layout *a, *b;
    rbir_affine map;
    const rbir_link *links; /* the best first, and no region in two */
    int count;
} rbir_placing;

/* Positive if the sets share a part. */
int32_t rbir_weigh_evidence(const rbir_placing *placing);

#endif
