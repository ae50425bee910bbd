/* The planner's estimate of a scan. */
#include "skgraph/search/cost.h"

#include <math.h>

#include "nodes/pathnodes.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "pg/compat.h"

/* A search reads about this part of the index: the sketches. */
#define SKETCH_PART 0.2
/* Measured work, in units of cpu_operator_cost. */
#define OPERATORS_PER_SCAN 1000
#define OPERATORS_PER_SKETCH 0.5
#define OPERATORS_PER_HIT 100
/*
 * Each further row under a LIMIT loosens the bounds, so the first rows cost more than the average
 * of a whole scan, and more in a larger table: this many times a power of the table's rows.
 */
#define OPERATORS_PER_EARLY_HIT 45
#define EARLY_HIT_POWER 0.3

void skgraph_estimate_cost(PlannerInfo *root, IndexPath *path, double loop_count,
                           Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
                           double *correlation, double *pages) {
    const IndexOptInfo *index = path->indexinfo;
    List *conditions = NIL;
    ListCell *cell;
    double page_cost, fetched, per_hit = OPERATORS_PER_HIT;
    Cost search;

    /* The index's own operator only stands in for these, which have the estimates. */
    foreach (cell, path->indexclauses)
        conditions = lappend(conditions, lfirst_node(IndexClause, cell)->rinfo);
    *selectivity = clauselist_selectivity(
        root, add_predicate_to_index_quals((IndexOptInfo *)index, conditions),
        (int)index->rel->relid, JOIN_INNER, NULL);
    *correlation = 0;
    *pages = ceil(index->pages * SKETCH_PART);

    /* Such a scan has no use, and the planner might make it an index-only one. */
    if (path->indexclauses == NIL && path->indexorderbys == NIL) {
        *startup_cost = *total_cost = 1000 * disable_cost;
        rbir_disable_path(&path->path);
        return;
    }

    /* Every search reads the same pages, so they stay in memory. */
    get_tablespace_page_costs(index->reltablespace, NULL, &page_cost);
    fetched = index_pages_fetched(*pages * loop_count, index->pages, index->pages, root);
    search = 0.1 * page_cost * fetched / loop_count +
             cpu_operator_cost * (OPERATORS_PER_SCAN + OPERATORS_PER_SKETCH * index->tuples);

    if (path->indexorderbys != NIL && root->limit_tuples > 0)
        per_hit = Max(per_hit, OPERATORS_PER_EARLY_HIT * pow(index->tuples, EARLY_HIT_POWER));

    *startup_cost =
        index_other_operands_eval_cost(root, path->indexorderbys) +
        index_other_operands_eval_cost(root, get_quals_from_indexclauses(path->indexclauses));
    *total_cost =
        *startup_cost + search + cpu_operator_cost * per_hit * *selectivity * index->rel->tuples;
    if (path->indexorderbys != NIL)
        *startup_cost += search;
}
