/* &&, match_regions and region_frame, and how many rows the planner expects of &&. */
#include "pg/regions/regionset.h"

#include "access/htup_details.h"
#include "funcapi.h"
#include "miscadmin.h"
#include "nodes/pathnodes.h"
#include "utils/geo_decls.h"
#include "utils/memutils.h"
#include "utils/selfuncs.h"

#include "regions/match.h"

/* A picture has a few copies however large the table is, since strangers do not match. */
#define EXPECTED_MATCHES 2.0
#define MOST_SELECTIVITY 0.01

static rbir_shared_part match_arguments(FunctionCallInfo fcinfo) {
    static void *workspace;
    rbir_regionset a = PG_GETARG_REGIONSET(0), b = PG_GETARG_REGIONSET(1);
    rbir_shared_part part;

    CHECK_FOR_INTERRUPTS();
    if (!workspace)
        workspace = MemoryContextAllocZero(TopMemoryContext, rbir_match_workspace_bytes());
    rbir_match(&a, &b, workspace, &part);
    return part;
}

PG_FUNCTION_INFO_V1(regionset_overlaps);
Datum regionset_overlaps(PG_FUNCTION_ARGS) {
    PG_RETURN_BOOL(match_arguments(fcinfo).is_shared);
}

static Datum box_datum(rbir_box pixels) {
    BOX *box = palloc(sizeof(BOX));

    *box = (BOX){.high = {pixels.right, pixels.bottom}, .low = {pixels.left, pixels.top}};
    return BoxPGetDatum(box);
}

PG_FUNCTION_INFO_V1(rbir_region_frame);
Datum rbir_region_frame(PG_FUNCTION_ARGS) {
    return box_datum(PG_GETARG_REGIONSET(0).frame);
}

PG_FUNCTION_INFO_V1(rbir_match_regions);
Datum rbir_match_regions(PG_FUNCTION_ARGS) {
    rbir_shared_part part = match_arguments(fcinfo);
    Datum values[] = {Int32GetDatum(part.matches), box_datum(part.a_box), box_datum(part.b_box),
                      BoolGetDatum(part.mirrored)};
    bool nulls[] = {false, !part.is_shared, !part.is_shared, false};
    TupleDesc descriptor;

    if (get_call_result_type(fcinfo, NULL, &descriptor) != TYPEFUNC_COMPOSITE)
        elog(ERROR, "return type must be a row type");
    PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(descriptor), values, nulls)));
}

/* Of the larger table that an argument comes from. */
static Datum estimate_matches(PlannerInfo *root, List *arguments, int relation) {
    double rows = 0;
    ListCell *cell;

    foreach (cell, arguments) {
        VariableStatData column;

        examine_variable(root, lfirst(cell), relation, &column);
        if (column.rel)
            rows = Max(rows, Max(column.rel->tuples, column.rel->rows));
        ReleaseVariableStats(column);
    }
    PG_RETURN_FLOAT8(EXPECTED_MATCHES / Max(rows, EXPECTED_MATCHES / MOST_SELECTIVITY));
}

PG_FUNCTION_INFO_V1(regionset_overlaps_selectivity);
Datum regionset_overlaps_selectivity(PG_FUNCTION_ARGS) {
    return estimate_matches((PlannerInfo *)PG_GETARG_POINTER(0), (List *)PG_GETARG_POINTER(2),
                            PG_GETARG_INT32(3));
}

PG_FUNCTION_INFO_V1(regionset_overlaps_join_selectivity);
Datum regionset_overlaps_join_selectivity(PG_FUNCTION_ARGS) {
    return estimate_matches((PlannerInfo *)PG_GETARG_POINTER(0), (List *)PG_GETARG_POINTER(2), 0);
}
