/* Describes the access method to the server, and checks its operator classes. */
#include "postgres.h"

#include "access/amapi.h"
#include "access/amvalidate.h"
#include "access/htup_details.h"
#include "catalog/pg_amop.h"
#include "catalog/pg_opclass.h"
#include "catalog/pg_type.h"
#include "commands/vacuum.h"
#include "utils/catcache.h"
#include "utils/lsyscache.h"
#include "utils/regproc.h"
#include "utils/syscache.h"

#include "skgraph/build/build.h"
#include "skgraph/options.h"
#include "skgraph/search/cost.h"
#include "skgraph/search/scan.h"
#include "skgraph/write/insert.h"
#include "skgraph/write/vacuum.h"

/* Strategy numbers of the operator class. */
#define SKGRAPH_ORDER_STRATEGY 1
#define SKGRAPH_WITHIN_STRATEGY 2

/* The server derives every other property from the flags below. */
static bool report_property(Oid index_id, int column, IndexAMProperty property, const char *name,
                            bool *result, bool *is_null) {
    if (property != AMPROP_DISTANCE_ORDERABLE || column == 0)
        return false;
    *result = true;
    return true;
}

static bool fits_its_strategy(const FormData_pg_amop *member, Oid indexed_type) {
    if (member->amoplefttype != indexed_type)
        return false;
    if (member->amopstrategy == SKGRAPH_ORDER_STRATEGY)
        return member->amoppurpose == AMOP_ORDER &&
               check_amop_signature(member->amopopr, FLOAT8OID, indexed_type, indexed_type) &&
               opfamily_can_sort_type(member->amopsortfamily, FLOAT8OID);
    return member->amopstrategy == SKGRAPH_WITHIN_STRATEGY && member->amoppurpose == AMOP_SEARCH &&
           type_is_rowtype(member->amoprighttype) &&
           check_amop_signature(member->amopopr, BOOLOID, indexed_type, member->amoprighttype);
}

static bool validate(Oid class_id) {
    HeapTuple tuple = SearchSysCache1(CLAOID, ObjectIdGetDatum(class_id));
    const FormData_pg_opclass *class;
    CatCList *members;
    uint32 strategies = 0;
    bool is_valid = true;

    if (!HeapTupleIsValid(tuple))
        elog(ERROR, "cache lookup failed for operator class %u", class_id);
    class = (const FormData_pg_opclass *)GETSTRUCT(tuple);
    members = SearchSysCacheList1(AMOPSTRATEGY, ObjectIdGetDatum(class->opcfamily));

    for (int i = 0; i < members->n_members; i++) {
        const FormData_pg_amop *member = (Form_pg_amop)GETSTRUCT(&members->members[i]->tuple);

        if (fits_its_strategy(member, class->opcintype)) {
            strategies |= 1U << member->amopstrategy;
            continue;
        }
        ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
                errmsg("operator %s does not fit strategy %d of skgraph operator class \"%s\"",
                       format_operator(member->amopopr), member->amopstrategy,
                       NameStr(class->opcname)));
        is_valid = false;
    }
    for (int strategy = SKGRAPH_ORDER_STRATEGY; strategy <= SKGRAPH_WITHIN_STRATEGY; strategy++) {
        if (strategies & (1U << strategy))
            continue;
        ereport(INFO, errcode(ERRCODE_INVALID_OBJECT_DEFINITION),
                errmsg("skgraph operator class \"%s\" lacks an operator for strategy %d",
                       NameStr(class->opcname), strategy));
        is_valid = false;
    }
    ReleaseCatCacheList(members);
    ReleaseSysCache(tuple);
    return is_valid;
}

PG_FUNCTION_INFO_V1(skgraph_handler);
Datum skgraph_handler(PG_FUNCTION_ARGS) {
    IndexAmRoutine *method = makeNode(IndexAmRoutine);

    method->amstrategies = SKGRAPH_WITHIN_STRATEGY;
    method->amcanorderbyop = true;
    method->amoptionalkey = true;
    method->amparallelvacuumoptions = VACUUM_OPTION_PARALLEL_BULKDEL;

    method->ambuild = skgraph_build;
    method->ambuildempty = skgraph_build_empty;
    method->ambuildphasename = skgraph_build_phase_name;
    method->aminsert = skgraph_insert;
    method->ambulkdelete = skgraph_bulk_delete;
    method->amvacuumcleanup = skgraph_vacuum_cleanup;
    method->amcostestimate = skgraph_estimate_cost;
    method->amoptions = skgraph_parse_options;
    method->amproperty = report_property;
    method->amvalidate = validate;
    method->ambeginscan = skgraph_begin_scan;
    method->amrescan = skgraph_rescan;
    method->amgettuple = skgraph_get_tuple;
    method->amgetbitmap = skgraph_get_bitmap;
    method->amendscan = skgraph_end_scan;
    PG_RETURN_POINTER(method);
}
