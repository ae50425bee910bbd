/* What ordered scans may spend before another plan takes over. */
#include "skgraph/budget.h"

#include "access/relscan.h"
#include "executor/executor.h"
#include "executor/instrument.h"
#include "optimizer/optimizer.h"

#include "skgraph/options.h"

/* Measured work on a page in memory, in units of cpu_operator_cost. */
#define OPERATORS_PER_PAGE 120
/* What the executor does once, such as hashing a sub-select, must not pass for the cost of rows. */
#define GREATEST_SHARE_OF_ROW 0.01
/* Counting the driver's rows may add this much to what the scans cost. */
#define DRIVER_SHARE 0.1

/* The executor has no way to hand a scan anything but its keys, so a scan looks its budget up. */
static dlist_head open_budgets = DLIST_STATIC_INIT(open_budgets);

static void close_budget(void *budget) {
    dlist_delete(&((skgraph_budget *)budget)->among_open);
}

skgraph_budget *skgraph_open_budget(skgraph_prices prices, List *scans) {
    skgraph_budget *budget = palloc(sizeof(skgraph_budget));

    *budget = (skgraph_budget){prices, scans, .closing = {.func = close_budget, .arg = budget}};
    dlist_push_head(&open_budgets, &budget->among_open);
    MemoryContextRegisterResetCallback(CurrentMemoryContext, &budget->closing);
    return budget;
}

static void count_driver_rows(skgraph_budget *budget) {
    const skgraph_prices *prices = &budget->prices;
    Cost affordable = DRIVER_SHARE * (prices->first_row + budget->spent) - prices->driver_start;

    while (budget->driver && (double)budget->driver_rows * random_page_cost < affordable) {
        TupleTableSlot *row = ExecProcNode(budget->driver);

        if (TupIsNull(row))
            budget->share = (double)budget->driver_rows / prices->driver_rows;
        if (TupIsNull(row) || (double)++budget->driver_rows >= prices->driver_rows)
            budget->driver = NULL;
    }
}

bool skgraph_renew_budget(skgraph_budget *budget, PlanState *driver) {
    budget->spent = 0;
    budget->rows = budget->passed = budget->driver_rows = 0;
    budget->has_cut = budget->is_approximate = budget->has_returned = false;
    budget->share = 1;
    /* The paper's search never gives up. */
    budget->driver = skgraph_search == SKGRAPH_PAPER_SEARCH ? NULL : driver;
    count_driver_rows(budget);
    return budget->share == 1 ||
           budget->share * budget->prices.allowance > budget->prices.first_row;
}

void skgraph_resume_budget(skgraph_budget *budget) {
    budget->hits = pgBufferUsage.shared_blks_hit + pgBufferUsage.local_blks_hit;
    budget->reads = pgBufferUsage.shared_blks_read + pgBufferUsage.local_blks_read;
}

bool skgraph_is_beyond_returned(const skgraph_budget *budget, skgraph_distance distance) {
    const skgraph_distance *last = &budget->last_returned;

    return !budget->has_returned ||
           (!last->is_null && (distance.is_null || distance.value > last->value));
}

skgraph_budget *skgraph_budget_of(IndexScanDesc scan, int mode) {
    dlist_iter each;
    ListCell *cell;

    /* No other plan gives the paper's answers. */
    if (mode == SKGRAPH_PAPER_SEARCH)
        return NULL;
    dlist_foreach(each, &open_budgets) {
        skgraph_budget *budget = dlist_container(skgraph_budget, among_open, each.cur);

        foreach (cell, budget->scans) {
            if (lfirst_node(IndexScanState, cell)->iss_ScanDesc == scan) {
                budget->is_approximate |= mode != SKGRAPH_EXACT_SEARCH;
                return budget;
            }
        }
    }
    return NULL;
}

static Cost cost_of_pages(skgraph_budget *budget, Cost per_hit, Cost per_read) {
    int64 hits = budget->hits, reads = budget->reads;

    skgraph_resume_budget(budget);
    return (double)(budget->hits - hits) * per_hit + (double)(budget->reads - reads) * per_read;
}

void skgraph_charge_executor(skgraph_budget *budget) {
    Cost pages;

    if (!budget)
        return;
    pages = cost_of_pages(budget, OPERATORS_PER_PAGE * cpu_operator_cost, random_page_cost);
    budget->spent +=
        Min(pages + budget->prices.per_row, GREATEST_SHARE_OF_ROW * budget->prices.allowance);
}

static bool goes_on(skgraph_budget *budget, skgraph_distance distance) {
    double passing = (double)budget->passed / (double)Max(budget->rows, 1);
    Cost allowed =
        budget->share * (budget->prices.allowance + passing * budget->prices.if_all_pass);

    if (budget->spent <= allowed || !skgraph_is_beyond_returned(budget, distance))
        return true;
    budget->has_cut = true;
    return false;
}

bool skgraph_charge_search(skgraph_budget *budget, IndexScanDesc scan) {
    /* Every search reads the same pages, so those not in buffers are in the system's cache. */
    Cost per_page = OPERATORS_PER_PAGE * cpu_operator_cost, pages;

    if (!budget)
        return true;
    pages = cost_of_pages(budget, per_page, per_page);
    /* The planner has accepted what each scan's first row costs. */
    if (++budget->rows > list_length(budget->scans))
        budget->spent += pages;
    count_driver_rows(budget);
    skgraph_resume_budget(budget);
    return goes_on(budget, (skgraph_distance){DatumGetFloat8(scan->xs_orderbyvals[0]),
                                              scan->xs_orderbynulls[0]});
}

bool skgraph_charge_rest(skgraph_budget *budget, double distance) {
    if (!budget)
        return true;
    budget->spent += budget->prices.rank_rest;
    return goes_on(budget, (skgraph_distance){distance, false});
}
