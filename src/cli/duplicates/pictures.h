/* Files of equal bytes are one picture. Pictures are compared in pairs, and keep the verdicts. */
#ifndef RBIR_CLI_DUPLICATES_PICTURES_H
#define RBIR_CLI_DUPLICATES_PICTURES_H

#include "cli/duplicates/entries.h"
#include "cli/duplicates/mosaic_tree.h"
#include "compare/misfit/misfit_map.h"

typedef struct cli_picture {
    GPtrArray *entries; /* the best to keep first; no two are names of one file */
    const cli_mosaic *mosaic;
    GArray *verdicts;
    struct cli_picture *root; /* towards the one that stands for all joined with it */

    struct cli_picture *keeper; /* of the group that has taken it */
} cli_picture;

/* What one picture was found to be to another. */
typedef struct cli_verdict {
    cli_picture *other;
    bool is_same, is_exact;
    int detail; /* positive if the other has less */
    bool is_mapped;
    rbir_misfit_map map; /* of the one, as a copy of the other */
} cli_verdict;

typedef struct cli_pair {
    cli_picture *a, *b;
} cli_pair;

static inline cli_entry *cli_best_entry(const cli_picture *picture) {
    return picture->entries->pdata[0];
}

/*
 * Returns the pictures of a set of candidates, those of most pixels first, and adds to a count of
 * the rows that it left out as changed or gone. The set must outlast them.
 */
GPtrArray *cli_pictures_of(const cli_library *library, const GArray *set, size_t *stale);

/* Whether it can be the same as a picture of other bytes. */
bool cli_is_comparable(const cli_picture *picture);

/* NULL if the two were not compared. Valid until either is compared again. */
const cli_verdict *cli_known_verdict(const cli_picture *picture, const cli_picture *other);

/* Compares the files if need be. No other thread may use either picture. */
cli_verdict cli_verdict_on(cli_library *library, cli_picture *picture, cli_picture *other);

/* For a copy that is the same as both: 1 if it clearly comes from the first, -1 if from the second.
 */
int cli_likelier_source(cli_library *library, cli_picture *copy, cli_picture *first,
                        cli_picture *second);

/* Compares an array of new cli_pairs on all threads, and joins those that are the same. */
void cli_compare_pairs(cli_library *library, const GArray *pairs, const char *label);

/* Of all that are joined with it, the first in the order of cli_pictures_of. */
cli_picture *cli_root_of(cli_picture *picture);

#endif
