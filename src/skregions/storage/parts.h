/*
 * The runs that hold one run's postings. While a merge is under way, its output has the rows and
 * the postings written so far, and its inputs have the rest under their own row numbers.
 */
#ifndef RBIR_SKREGIONS_PARTS_H
#define RBIR_SKREGIONS_PARTS_H

#include "skregions/storage/pages.h"

#define SKREGIONS_DROPPED PG_UINT32_MAX

typedef struct skregions_part {
    skregions_run run;
    uint32 first_row; /* in the whole */
    uint32 *numbers;  /* of each row in the whole; NULL if none is dropped */
} skregions_part;

/*
 * The run itself and then its inputs, by the copy of the meta page that describes it. Returns their
 * number, or 0 if one is merged away.
 */
int skregions_find_parts(skregions_index *index, const skregions_run *run, skregions_part **parts);

/* A posting's row in the whole, or SKREGIONS_DROPPED if it was dead before the merge. */
static inline uint32 skregions_renumber(const skregions_index *index, const skregions_part *part,
                                        uint32 row) {
    if (unlikely(row >= part->run.rows))
        rbir_report_damage(index->relation, part->run.first, "a posting's row is out of range");
    return part->numbers ? part->numbers[row] : part->first_row + row;
}

#endif
