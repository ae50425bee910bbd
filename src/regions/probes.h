/* Chooses the words and flips that a query asks for its regions under. */
#ifndef RBIR_REGIONS_PROBES_H
#define RBIR_REGIONS_PROBES_H

#include "regions/encode.h"
#include "regions/points.h"

#define RBIR_POINT_BATCHES (RBIR_MAX_POINTS / RBIR_BATCH)
/* A region has this many words to choose from under each flip. */
#define RBIR_WORD_CHOICES 32

typedef struct rbir_encoded_points {
    rbir_points chosen;
    rbir_codes codes[RBIR_POINT_BATCHES][2];
    uint8_t costs[RBIR_POINT_BATCHES][2][RBIR_WORD_CHOICES][RBIR_BATCH]; /* scratch */
} rbir_encoded_points;

typedef struct rbir_probe {
    int16_t point;
    int16_t flip; /* 0 for the usual one */
    uint32_t word;
} rbir_probe;

/* Takes from each codebook the centroid of that rank. */
static inline uint32_t rbir_word_of(const rbir_codes *codes, int lane,
                                    const uint8_t ranks[RBIR_CODEBOOKS]) {
    uint32_t word = 0;

    for (int codebook = 0; codebook < RBIR_CODEBOOKS; codebook++)
        word = word * RBIR_CENTROIDS +
               (uint32_t)codes->nearest[codebook][ranks[codebook]][lane] % RBIR_CENTROIDS;
    return word;
}

/* Lists the RBIR_ASKED_ENTRIES, or fewer, that are likeliest to meet a stored copy's entries. */
RBIR_DECLARE_KERNEL(int, rbir_choose_probes, rbir_encoded_points *points, rbir_probe *probes);

#endif
