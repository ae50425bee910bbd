/* skgraph_health: an index beside what a rebuild would make of it. */
#include "postgres.h"

#include <math.h>

#include "access/htup_details.h"
#include "funcapi.h"

#include "index/inspect.h"
#include "skgraph/build/build.h"
#include "skgraph/graph/walk.h"

/* A rebuild is worth its time if it halves the size or the searches, and saves so many pages. */
#define WORTHWHILE_RATIO 2
#define WORTHWHILE_PAGES 128

typedef struct census {
    double rows, rebuilt_pages;
    double searched_pages, rebuilt_searched_pages;
} census;

static void count_page(census *counts, const skgraph_layout *layout, double rows) {
    double sketch_pages = rows / layout->built_rows * (1 + 1.0 / SKGRAPH_DIRECTORY_FANOUT);

    counts->rows += rows;
    counts->searched_pages += rows > 0;
    counts->rebuilt_searched_pages += sketch_pages;
    counts->rebuilt_pages += sketch_pages + (layout->scheme ? rows / layout->built_slots : 0);
    if (layout->is_sliced)
        counts->rebuilt_pages +=
            rows / layout->slots / SKGRAPH_MIRRORED_PAGES * layout->slice_pages;
}

static census take_census(skgraph_index *index) {
    /* The meta page and a directory page. */
    census counts = {0, 2, 2, 2};
    skgraph_walk walk;

    skgraph_begin_walk(&walk, index, SKGRAPH_ALL_SCHEMES);
    counts.searched_pages += (double)walk.clusters / SKGRAPH_DIRECTORY_FANOUT;
    while (skgraph_step(&walk, INFINITY)) {
        Buffer buffer = skgraph_lock_step(&walk, BUFFER_LOCK_SHARE);

        count_page(&counts, walk.layout, ((const skgraph_header *)rbir_page(buffer))->count);
        UnlockReleaseBuffer(buffer);
    }
    skgraph_end_walk(&walk);
    return counts;
}

static bool is_worthwhile(double pages, double rebuilt) {
    return pages >= WORTHWHILE_RATIO * rebuilt && pages >= rebuilt + WORTHWHILE_PAGES;
}

static Datum ratio_datum(double pages, double rebuilt) {
    return Float8GetDatum(round(100 * pages / rebuilt) / 100);
}

PG_FUNCTION_INFO_V1(skgraph_health);
Datum skgraph_health(PG_FUNCTION_ARGS) {
    rbir_inspection inspection = rbir_begin_inspection(PG_GETARG_OID(0), skgraph_build, "skgraph");
    skgraph_index index;
    TupleDesc columns;

    if (get_call_result_type(fcinfo, NULL, &columns) != TYPEFUNC_COMPOSITE)
        elog(ERROR, "return type must be a row type");
    skgraph_open(&index, inspection.index);

    census counts = take_census(&index);
    double pages = RelationGetNumberOfBlocks(inspection.index);
    /* Algorithm 1 leaves its clusters as thin in a rebuild. */
    bool should_reindex = index.meta.clustering == SKGRAPH_BALANCED &&
                          (is_worthwhile(pages, counts.rebuilt_pages) ||
                           is_worthwhile(counts.searched_pages, counts.rebuilt_searched_pages));
    Datum values[] = {Int64GetDatum((int64)counts.rows), ratio_datum(pages, counts.rebuilt_pages),
                      ratio_datum(counts.searched_pages, counts.rebuilt_searched_pages),
                      BoolGetDatum(should_reindex)};
    bool nulls[lengthof(values)] = {false};

    rbir_end_inspection(&inspection);
    PG_RETURN_DATUM(HeapTupleGetDatum(heap_form_tuple(BlessTupleDesc(columns), values, nulls)));
}
