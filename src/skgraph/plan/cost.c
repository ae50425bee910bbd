/* The planner's estimate of a scan. */
#include "skgraph/plan/cost.h"

#include <math.h>

#include "access/genam.h"
#include "nodes/nodeFuncs.h"
#include "nodes/pathnodes.h"
#include "optimizer/cost.h"
#include "optimizer/optimizer.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "pg/compat.h"
#include "pg/planner/cost.h"
#include "skgraph/search/rank.h"
#include "skgraph/storage/codes.h"

/* A search reads about this part of the index: the sketches. */
#define SKETCH_PART 0.2
/* A filter on a discrete column also reads the range pages: at most this part of a search. */
#define RANGE_PART 0.005
/* Measured work, in units of cpu_operator_cost. */
#define OPERATORS_PER_SCAN 1000
#define OPERATORS_PER_SKETCH 0.5
#define OPERATORS_PER_HIT 100
/* Some rows that their sketches do not exclude turn out too far. */
#define DISTANCES_PER_HIT 1.5
/*
 * Each further row under a LIMIT loosens the bounds, so the first rows cost more than the average
 * of a whole scan: this many times a power of the table's rows for each one that is wanted.
 */
#define OPERATORS_PER_EARLY_HIT 200
#define EARLY_HIT_POWER 0.43
/* A join may want many more rows than the LIMIT, at a lower price. */
#define LEAST_WANTED 1000
#define DISTANCES_PER_EARLY_HIT 5

static skgraph_columns columns_of(const IndexOptInfo *index) {
    Relation relation = index_open(index->indexoid, NoLock);
    skgraph_columns columns = skgraph_columns_of(relation);

    index_close(relation, NoLock);
    return columns;
}

/* NULL if the scan takes no distances. */
static Node *first_call(const IndexPath *path, const skgraph_columns *columns) {
    ListCell *cell;

    if (path->indexorderbys != NIL)
        return linitial(path->indexorderbys);
    foreach (cell, path->indexclauses) {
        const IndexClause *clause = lfirst_node(IndexClause, cell);

        if (clause->indexcol == columns->signature && !IsA(clause->rinfo->clause, NullTest))
            return (Node *)clause->rinfo->clause;
    }
    return NULL;
}

/* The part of the clusters that the conditions on discrete columns leave. */
static double part_selected(PlannerInfo *root, const IndexPath *path,
                            const skgraph_columns *columns) {
    List *conditions = NIL;
    ListCell *cell;

    foreach (cell, path->indexclauses) {
        const IndexClause *clause = lfirst_node(IndexClause, cell);
        int filter = clause->indexcol - (clause->indexcol > columns->signature);

        if (clause->indexcol != columns->signature && columns->discrete >> filter & 1)
            conditions = lappend(conditions, clause->rinfo);
    }
    return Min(1, RANGE_PART + clauselist_selectivity(root, conditions,
                                                      (int)path->indexinfo->rel->relid, JOIN_INNER,
                                                      NULL));
}

void skgraph_estimate_cost(PlannerInfo *root, IndexPath *path, double loop_count,
                           Cost *startup_cost, Cost *total_cost, Selectivity *selectivity,
                           double *correlation, double *pages) {
    const IndexOptInfo *index = path->indexinfo;
    skgraph_columns columns = columns_of(index);
    List *conditions = NIL;
    ListCell *cell;
    double part = part_selected(root, path, &columns);
    double page_cost, fetched, operators = OPERATORS_PER_HIT, distances = DISTANCES_PER_HIT;
    Cost search, per_hit;

    /* The index's own operator only stands in for these, which have the estimates. */
    foreach (cell, path->indexclauses)
        conditions = lappend(conditions, lfirst_node(IndexClause, cell)->rinfo);
    *selectivity = clauselist_selectivity(
        root, add_predicate_to_index_quals((IndexOptInfo *)index, conditions),
        (int)index->rel->relid, JOIN_INNER, NULL);
    *correlation = 0;
    *pages = ceil(index->pages * SKETCH_PART * part);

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
             cpu_operator_cost * (OPERATORS_PER_SCAN + OPERATORS_PER_SKETCH * part * index->tuples);

    if (path->indexorderbys != NIL && root->limit_tuples > 0) {
        double hits = *selectivity * index->rel->tuples;
        double wanted = Min(hits, root->limit_tuples * hits / Max(index->rel->rows, 1));

        operators = OPERATORS_PER_EARLY_HIT *
                    pow(Max(1, part * index->tuples / Max(wanted, LEAST_WANTED)), EARLY_HIT_POWER);
        distances = DISTANCES_PER_EARLY_HIT;
        if (wanted > skgraph_most_rows_of_round())
            search += hits * OPERATORS_PER_HIT * cpu_operator_cost;
    }
    per_hit = cpu_operator_cost * operators +
              distances * rbir_distance_cost(root, first_call(path, &columns));

    *startup_cost =
        index_other_operands_eval_cost(root, path->indexorderbys) +
        index_other_operands_eval_cost(root, get_quals_from_indexclauses(path->indexclauses));
    *total_cost = *startup_cost + search + per_hit * *selectivity * index->rel->tuples;
    if (path->indexorderbys != NIL)
        *startup_cost += search;
}

bool skgraph_is_own(const IndexOptInfo *index) {
    return index->amcostestimate == skgraph_estimate_cost;
}

bool skgraph_serves(const IndexPath *path, const RestrictInfo *filter) {
    ListCell *cell;

    foreach (cell, path->indexclauses)
        if (lfirst_node(IndexClause, cell)->rinfo == filter)
            return true;
    return false;
}
