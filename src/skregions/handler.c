/* Describes the access method to the server, and estimates its scans. */
#include "skregions/method.h"

#include "access/amvalidate.h"
#include "catalog/pg_type.h"
#include "commands/vacuum.h"
#include "nodes/pathnodes.h"
#include "optimizer/optimizer.h"
#include "utils/selfuncs.h"
#include "utils/spccache.h"

#include "index/opclass.h"
#include "pg/compat.h"
#include "regions/extract.h"
#include "skregions/options.h"

/* Measured work, in units of cpu_operator_cost. */
#define OPERATORS_PER_SCAN 2000
#define OPERATORS_PER_PAGE 20
#define OPERATORS_PER_ROW 0.5
/* Most of the pages that a search reads are in memory. */
#define UNCACHED_PART 0.01

static void estimate_cost(PlannerInfo *root, IndexPath *path, double loop_count, Cost *startup_cost,
                          Cost *total_cost, Selectivity *selectivity, double *correlation,
                          double *pages) {
    IndexOptInfo *index = path->indexinfo;
    List *conditions = get_quals_from_indexclauses(path->indexclauses);
    double page_cost, searches = 1;
    ListCell *cell;

    foreach (cell, conditions) {
        Expr *clause = lfirst_node(RestrictInfo, cell)->clause;

        if (IsA(clause, ScalarArrayOpExpr))
            searches *=
                rbir_estimate_array_length(root, lsecond(((ScalarArrayOpExpr *)clause)->args));
    }
    *selectivity = clauselist_selectivity(root, add_predicate_to_index_quals(index, conditions),
                                          (int)index->rel->relid, JOIN_INNER, NULL);
    *correlation = 0;
    *pages = Min(index->pages, RBIR_ASKED_ENTRIES);
    get_tablespace_page_costs(index->reltablespace, &page_cost, NULL);
    *startup_cost = index_other_operands_eval_cost(root, conditions);
    *total_cost =
        *startup_cost +
        searches * (*pages * page_cost * UNCACHED_PART +
                    cpu_operator_cost * (OPERATORS_PER_SCAN + OPERATORS_PER_PAGE * *pages +
                                         OPERATORS_PER_ROW * index->tuples));
}

static bool fits_its_strategy(const FormData_pg_amop *member, Oid indexed_type) {
    return member->amopstrategy == SKREGIONS_SHARES_STRATEGY &&
           member->amoppurpose == AMOP_SEARCH &&
           check_amop_signature(member->amopopr, BOOLOID, indexed_type, indexed_type);
}

static bool validate_class(Oid class_id) {
    return rbir_validate_class(class_id, "skregions", SKREGIONS_SHARES_STRATEGY, fits_its_strategy);
}

PG_FUNCTION_INFO_V1(skregions_handler);
Datum skregions_handler(PG_FUNCTION_ARGS) {
    IndexAmRoutine *method = makeNode(IndexAmRoutine);

    method->amstrategies = SKREGIONS_SHARES_STRATEGY;
    method->amparallelvacuumoptions =
        VACUUM_OPTION_PARALLEL_BULKDEL | VACUUM_OPTION_PARALLEL_CLEANUP;

    method->ambuild = skregions_build;
    method->ambuildempty = skregions_build_empty;
    method->ambuildphasename = skregions_build_phase_name;
    method->aminsert = skregions_insert;
    method->ambulkdelete = skregions_bulk_delete;
    method->amvacuumcleanup = skregions_vacuum_cleanup;
    method->amcostestimate = estimate_cost;
    method->amoptions = skregions_parse_options;
    method->amvalidate = validate_class;
    method->ambeginscan = skregions_begin_scan;
    method->amrescan = skregions_rescan;
    method->amgetbitmap = skregions_get_bitmap;
    method->amendscan = skregions_end_scan;
    PG_RETURN_POINTER(method);
}
