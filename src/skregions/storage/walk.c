/* Visits runs until every row that the index had at the start has been met. */
#include "skregions/storage/walk.h"

skregions_walk skregions_begin_walk(skregions_index *index) {
    return (skregions_walk){index, index->meta.next_id, NIL};
}

/* The smallest first: those are the soonest to be merged away. */
bool skregions_next_run(skregions_walk *walk, skregions_run *run) {
    const skregions_run *smallest = NULL;

    SKREGIONS_EACH_RUN (each, &walk->index->meta)
        if (each->state != SKREGIONS_UNFINISHED && each->oldest < walk->next_id &&
            (!smallest || each->postings < smallest->postings) &&
            !list_member_int(walk->visited, (int)each->id))
            smallest = each;
    if (!smallest)
        return false;
    *run = *smallest;
    walk->visited = lappend_int(walk->visited, (int)run->id);
    return true;
}
