/* Visits runs until every row that the index had at the start has been met. */
#include "skregions/storage/walk.h"

skregions_walk skregions_begin_walk(skregions_index *index) {
    return (skregions_walk){index, index->meta.next_id, NIL};
}

bool skregions_has_own_rows(skregions_index *index, const skregions_run *run) {
    if (run->target == SKREGIONS_NO_RUN)
        return run->state != SKREGIONS_PLANNED;
    return skregions_find_run(index, run->target)->state == SKREGIONS_PLANNED;
}

/* The smallest first: those are the soonest to be merged away. */
bool skregions_next_run(const skregions_walk *walk, skregions_run *run) {
    const skregions_run *smallest = NULL;

    SKREGIONS_EACH_RUN (each, &walk->index->meta)
        if (skregions_has_own_rows(walk->index, each) && each->oldest < walk->next_id &&
            (!smallest || each->rows < smallest->rows) &&
            !list_member_int(walk->visited, (int)each->id))
            smallest = each;
    if (!smallest)
        return false;
    *run = *smallest;
    return true;
}

void skregions_finish_visit(skregions_walk *walk, const skregions_run *run) {
    walk->visited = lappend_int(walk->visited, (int)run->id);
}
