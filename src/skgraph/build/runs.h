/*
 * A process reserves a run of pages for each group of rows, fills it, and logs it at once.
 * Processes that extended the file page by page would wait for each other, and pages logged later
 * would have to be read again. No page of a run may change once the run is finished.
 */
#ifndef RBIR_SKGRAPH_BUILD_RUNS_H
#define RBIR_SKGRAPH_BUILD_RUNS_H

#include "skgraph/storage/pages.h"

#include "port/atomics.h"

#define SKGRAPH_MOST_RUNS 4096

typedef struct skgraph_run {
    BlockNumber first, end;
    bool is_listed; /* if not, it is logged with the gap that it lies in */
} skgraph_run;

/* Shared by all processes of a build. The lock that extends the file guards the list. */
typedef struct skgraph_runs {
    bool is_logged;
    pg_atomic_uint32 next_gap; /* a ticket */
    uint32 count;
    skgraph_run list[SKGRAPH_MOST_RUNS];
} skgraph_runs;

void skgraph_begin_runs(skgraph_runs *runs, Relation relation);

/* No more pages than so many rows will take. skgraph_new_page() hands them out. */
skgraph_run skgraph_reserve_run(skgraph_runs *runs, skgraph_index *index,
                                const skgraph_layout *layout, int rows);
void skgraph_finish_run(const skgraph_runs *runs, skgraph_index *index, skgraph_run run);

/* Logs all other pages, once no process changes any. */
void skgraph_log_gaps(skgraph_runs *runs, Relation relation);

#endif
