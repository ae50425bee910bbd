/*
 * Visits runs until every row that the index had at the start has been met.
 *
 * Whoever finds a run gone has read the meta page again, so the walk goes on to the run that took
 * its rows. It may therefore meet a row twice.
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

/* Takes a run from the index's copy of the meta page. False at the end. */
bool skregions_next_run(skregions_walk *walk, skregions_run *run);

#endif
