/*
 * Local ternary patterns: which of a sample's eight neighbors are clearly lighter than it, and
 * which clearly darker. The margin of "clearly" keeps noise out of smooth areas.
 */
#ifndef RBIR_SCHEME_PHOTO_PATTERNS_H
#define RBIR_SCHEME_PHOTO_PATTERNS_H

#include "scheme/photo/pyramid.h"

/* A set of neighbors has one bit for each, clockwise from the top left. */
#define RBIR_NEIGHBOR_SETS 256

/* At 32 x 32, no way of saving a picture changes its patterns much. */
#define RBIR_COARSE_PATTERN_LEVEL 2

/* Sets that turn or mirror into each other are of one kind, and the rarest kinds are merged. */
#define RBIR_PATTERN_KINDS 32
extern const uint8_t rbir_pattern_kinds[RBIR_NEIGHBOR_SETS];

/* Counts the sets of lighter neighbors, and after them the sets of darker ones. */
RBIR_DECLARE_KERNEL(void, rbir_count_patterns, const rbir_photo_pyramid *pyramid, int level,
                    uint16_t counts[2 * RBIR_NEIGHBOR_SETS]);

#endif
