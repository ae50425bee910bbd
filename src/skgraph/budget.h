/*
 * What ordered scans may spend before another plan takes over, in the planner's units of cost.
 *
 * A scan that has spent the budget is cut: it reports its end. It is cut only beyond the distance
 * of the last row that the query has returned. So every row up to that distance comes from the
 * scans, and the other plan can go on with the farther ones.
 */
#ifndef RBIR_SKGRAPH_BUDGET_H
#define RBIR_SKGRAPH_BUDGET_H

#include "postgres.h"

#include "access/genam.h"
#include "nodes/execnodes.h"

/* NULL is the farthest. */
typedef struct skgraph_distance {
    double value;
    bool is_null;
} skgraph_distance;

typedef struct skgraph_prices {
    Cost allowance;
    Cost if_all_pass; /* more of it, since the other plan sorts all that pass */
    Cost first_row;   /* which the planner has accepted */
    Cost per_row;     /* besides the pages that it takes, which are counted */
    Cost rank_rest;   /* of ranking all rows at once */

    /* If the driver has only a part of these rows, the other plan has that part of its cost. */
    double driver_rows;
    Cost driver_start;
} skgraph_prices;

typedef struct skgraph_budget {
    skgraph_prices prices;
    List *scans; /* of IndexScanState */
    dlist_node among_open;
    MemoryContextCallback closing;

    PlanState *driver; /* while its rows are being counted */
    int64 driver_rows;
    double share; /* of the allowance, as that count has shown */

    Cost spent;
    int64 rows, passed;
    int64 hits, reads; /* of buffers, when they were last charged */
    bool has_cut, is_approximate;

    bool has_returned;
    skgraph_distance last_returned;
} skgraph_budget;

/* For the executor's node. The budget lasts as long as the current memory context. */
skgraph_budget *skgraph_open_budget(skgraph_prices prices, List *scans);

/* The driver is the other plan's, or NULL. False if that plan costs less than the scans' first row.
 */
bool skgraph_renew_budget(skgraph_budget *budget, PlanState *driver);

/* What the backend has done since the last row was not for these scans. */
void skgraph_resume_budget(skgraph_budget *budget);

bool skgraph_is_beyond_returned(const skgraph_budget *budget, skgraph_distance distance);

/* For the scans. NULL if the scan has no budget, and the functions below then let it go on. */
skgraph_budget *skgraph_budget_of(IndexScanDesc scan, int mode);

/* Before the scan looks for a row: charges what the executor did with the last. */
void skgraph_charge_executor(skgraph_budget *budget);

/* After it has found one and set its distances. False if the scan is cut. */
bool skgraph_charge_search(skgraph_budget *budget, IndexScanDesc scan);

/* Before it ranks all rows from this distance on, which cannot be interrupted. Likewise. */
bool skgraph_charge_rest(skgraph_budget *budget, double distance);

#endif
