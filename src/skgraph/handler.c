/* Describes the access method to the server, and checks its operator classes. */
#include "postgres.h"

#include "access/amapi.h"
#include "access/amvalidate.h"
#include "catalog/pg_type.h"
#include "commands/vacuum.h"
#include "utils/lsyscache.h"

#include "index/opclass.h"
#include "skgraph/build/build.h"
#include "skgraph/options.h"
#include "skgraph/plan/cost.h"
#include "skgraph/search/scan.h"
#include "skgraph/write/insert.h"
#include "skgraph/write/vacuum.h"

/* The server derives every other property from the flags below. */
static bool report_property(Oid index_id, int column, IndexAMProperty property, const char *name,
                            bool *result, bool *is_null) {
    Oid family, type;

    if (property != AMPROP_DISTANCE_ORDERABLE || column == 0)
        return false;
    *result = get_opclass_opfamily_and_input_type(get_index_column_opclass(index_id, column),
                                                  &family, &type) &&
              OidIsValid(get_opfamily_member(family, type, type, SKGRAPH_ORDER));
    return true;
}

static bool fits_its_strategy(const FormData_pg_amop *member, Oid indexed_type) {
    if (member->amoplefttype != indexed_type)
        return false;
    if (member->amopstrategy == SKGRAPH_ORDER)
        return member->amoppurpose == AMOP_ORDER &&
               check_amop_signature(member->amopopr, FLOAT8OID, indexed_type, indexed_type) &&
               opfamily_can_sort_type(member->amopsortfamily, FLOAT8OID);
    return member->amopstrategy == SKGRAPH_WITHIN && member->amoppurpose == AMOP_SEARCH &&
           type_is_rowtype(member->amoprighttype) &&
           check_amop_signature(member->amopopr, BOOLOID, indexed_type, member->amoprighttype);
}

static bool is_comparison(const FormData_pg_amop *member, Oid indexed_type) {
    return member->amopstrategy >= SKGRAPH_LESS && member->amoppurpose == AMOP_SEARCH &&
           check_amop_signature(member->amopopr, BOOLOID, member->amoplefttype,
                                member->amoprighttype);
}

/* A class for a filter column is one with an equality. */
static bool validate_class(Oid class_id) {
    Oid type = get_opclass_input_type(class_id);

    if (OidIsValid(get_opfamily_member(get_opclass_family(class_id), type, type, SKGRAPH_EQUAL)))
        return rbir_validate_class(class_id, "skgraph", 0, is_comparison);
    return rbir_validate_class(class_id, "skgraph", SKGRAPH_WITHIN, fits_its_strategy);
}

PG_FUNCTION_INFO_V1(skgraph_handler);
Datum skgraph_handler(PG_FUNCTION_ARGS) {
    IndexAmRoutine *method = makeNode(IndexAmRoutine);

    method->amstrategies = SKGRAPH_GREATER;
    method->amcanmulticol = true;
    method->amsearcharray = true;
    method->amsearchnulls = true;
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
    method->amvalidate = validate_class;
    method->ambeginscan = skgraph_begin_scan;
    method->amrescan = skgraph_rescan;
    method->amgettuple = skgraph_get_tuple;
    method->amgetbitmap = skgraph_get_bitmap;
    method->amendscan = skgraph_end_scan;
    PG_RETURN_POINTER(method);
}
