/*
 * Visits runs until every row that the index had at the start has been met.
 *
 * Whoever finds a page merged away has read the meta page again, so the walk goes on with the run
 * that has those rows now. It may therefore meet a row twice.
 */
#ifndef RBIR_SKREGIONS_WALK_H
#define RBIR_SKREGIONS_WALK_H

#include "skregions/storage/pages.h"

#include "nodes/pg_list.h"

typedef struct skregions_walk {
    skregions_index *index;
    uint32 next_id; /* at the start: runs made only of later ones need no visit */
    List *visited;
} skregions_walk;

skregions_walk skregions_begin_walk(skregions_index *index);

/*
 * Takes a run from the index's copy of the meta page, or returns false at the end. The output of a
 * merge under way stands for its inputs.
 */
bool skregions_next_run(const skregions_walk *walk, skregions_run *run);
/* Without this, the run may come again. */
void skregions_finish_visit(skregions_walk *walk, const skregions_run *run);

/* Whether it is a run's job to say which of its rows are alive. */
bool skregions_has_own_rows(skregions_index *index, const skregions_run *run);

#endif
