/* Whether two sets of regions show a shared part, and where. */
#ifndef RBIR_REGIONS_MATCH_H
#define RBIR_REGIONS_MATCH_H

#include "regions/pairs.h"
#include "regions/regionset.h"

/* Without a shared part, all is zero. */
typedef struct rbir_shared_part {
    bool is_shared;
    bool mirrored;
    int matches;           /* regions that agree and lie on each other */
    rbir_box a_box, b_box; /* in the pixels of each upright image */
} rbir_shared_part;

/* A workspace is aligned as malloc's memory is, starts as zeros, and serves nothing but matching.
 */
size_t rbir_match_workspace_bytes(void);

/* Swapping the sets only swaps the boxes. Returns part->is_shared. */
bool rbir_match(const rbir_regionset *a, const rbir_regionset *b, void *workspace,
                rbir_shared_part *part);

#endif
