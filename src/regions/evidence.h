/* Decides whether the links under a map show a shared part. */
#ifndef RBIR_REGIONS_EVIDENCE_H
#define RBIR_REGIONS_EVIDENCE_H

#include "regions/overlap.h"

typedef struct rbir_placing {
    rbir_placed_side a, b;
    const rbir_link *links; /* the nearest signatures first, and no region in two */
    int count;
} rbir_placing;

#define RBIR_ENOUGH_EVIDENCE 256

typedef struct rbir_evidence {
    int32_t strength;   /* from RBIR_ENOUGH_EVIDENCE up, the sets share a part */
    bool fills_overlap; /* the pictures agree wherever both frames reach */
} rbir_evidence;

rbir_evidence rbir_weigh_evidence(const rbir_placing *placing);

#endif
