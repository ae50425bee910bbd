/* skgraph_clusters and skgraph_edges. */
#include "postgres.h"

#include <math.h>

#include "funcapi.h"
#include "utils/builtins.h"

#include "index/inspect.h"
#include "pg/signature.h"
#include "skgraph/storage/directory.h"
#include "skgraph/storage/slots.h"
#include "skgraph/build/build.h"
#include "skgraph/graph/paper.h"

typedef void (*row_writer)(const rbir_inspection *inspection, skgraph_walk *walk,
                           ReturnSetInfo *result);

static Datum list_by_walk(FunctionCallInfo fcinfo, uint32 schemes, row_writer write_rows) {
    rbir_inspection inspection = rbir_begin_inspection(PG_GETARG_OID(0), skgraph_build, "skgraph");
    skgraph_index index;
    skgraph_walk walk;

    InitMaterializedSRF(fcinfo, 0);
    skgraph_open(&index, inspection.index);
    skgraph_begin_walk(&walk, &index, schemes);
    write_rows(&inspection, &walk, (ReturnSetInfo *)fcinfo->resultinfo);
    skgraph_end_walk(&walk);
    rbir_end_inspection(&inspection);
    return (Datum)0;
}

static void write_cluster(const skgraph_walk *walk, const skgraph_ball *ball, int64 rows,
                          int32 pages, bool shows_center, ReturnSetInfo *result) {
    const rbir_scheme *scheme = walk->layout->scheme;
    Datum values[] = {Int64GetDatum(walk->cluster), 0, 0, 0, Int64GetDatum(rows),
                      Int32GetDatum(pages)};
    bool nulls[] = {false, !scheme, !scheme || !shows_center, !scheme, false, false};

    if (scheme) {
        values[1] = CStringGetTextDatum(scheme->name);
        values[2] = rbir_signature_datum(scheme, ball->center);
        values[3] = Float8GetDatum(ball->multiple * skgraph_theta(walk->index, walk->layout));
    }
    tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
    if (scheme) {
        pfree(DatumGetPointer(values[1]));
        pfree(DatumGetPointer(values[2]));
    }
}

/* Widens the radius to a copied page's rows, for an index whose inserts do not. */
static void measure_radius(const skgraph_walk *walk, void *page, skgraph_ball *ball) {
    const skgraph_layout *layout = walk->layout;
    double theta = skgraph_theta(walk->index, layout), radius = 0;
    uint8 signature[RBIR_MAX_SIGNATURE_BYTES];

    for (int row = 0; row < (int)((const skgraph_header *)page)->count; row++) {
        skgraph_row place = skgraph_get_row(page, layout, row);

        if (skgraph_read_signature(walk->index, layout, &place, signature))
            radius = fmax(radius, layout->scheme->distance(signature, ball->center));
    }
    if (radius > ball->multiple * theta)
        ball->multiple = skgraph_multiple_for(radius, theta);
}

static void write_clusters(const rbir_inspection *inspection, skgraph_walk *walk,
                           ReturnSetInfo *result) {
    bool shows_center = rbir_may_read_table(inspection);
    skgraph_ball ball = {0};
    int64 rows = 0;
    int32 pages = 0;
    PGAlignedBlock copy;

    while (skgraph_step(walk, INFINITY)) {
        Buffer buffer = skgraph_lock_step(walk, BUFFER_LOCK_SHARE);

        if (walk->block == walk->first_block) {
            skgraph_get_ball(walk->index, walk->layout, buffer, &ball);
            rows = pages = 0;
        }
        rows += ((const skgraph_header *)rbir_page(buffer))->count;
        pages++;
        memcpy(copy.data, rbir_page(buffer), BLCKSZ);
        UnlockReleaseBuffer(buffer);
        if (walk->layout->scheme && !skgraph_keeps_radii(walk->index))
            measure_radius(walk, copy.data, &ball);
        if (walk->next == InvalidBlockNumber)
            write_cluster(walk, &ball, rows, pages, shows_center, result);
    }
}

PG_FUNCTION_INFO_V1(skgraph_clusters);
Datum skgraph_clusters(PG_FUNCTION_ARGS) {
    return list_by_walk(fcinfo, SKGRAPH_ALL_SCHEMES, write_clusters);
}

static void write_edge(uint32 from, uint32 to, double distance, ReturnSetInfo *result) {
    Datum values[] = {Int64GetDatum(from), Int64GetDatum(to), Float8GetDatum(distance)};
    bool nulls[lengthof(values)] = {false};

    tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
}

/* Algorithm 1 gives a new cluster an edge to each earlier one within k x theta. */
static void write_paper_edges(const skgraph_walk *from, const uint8 *center,
                              ReturnSetInfo *result) {
    const skgraph_layout *layout = from->layout;
    skgraph_walk walk;
    skgraph_ball other;

    skgraph_begin_walk(&walk, from->index, 1U << layout->number);
    while (skgraph_next_ball(&walk, &other) && walk.cluster < from->cluster) {
        double distance = layout->scheme->distance(center, other.center);

        if (skgraph_are_adjacent(from->index, layout, distance))
            write_edge(from->cluster, walk.cluster, distance, result);
    }
    skgraph_end_walk(&walk);
}

static void write_stored_edges(const skgraph_walk *from, const uint8 *center,
                               ReturnSetInfo *result) {
    skgraph_entry entry;
    skgraph_ball other;

    skgraph_read_entry(from->index, from->layout, from->cluster, &entry);
    for (int i = 0; i < SKGRAPH_EDGES; i++) {
        if (entry.edges[i] == SKGRAPH_NO_CLUSTER)
            continue;
        skgraph_read_ball(from->index, from->layout, entry.edges[i], &other);
        write_edge(from->cluster, entry.edges[i],
                   from->layout->scheme->distance(center, other.center), result);
    }
}

static void write_edges(const rbir_inspection *inspection, skgraph_walk *walk,
                        ReturnSetInfo *result) {
    skgraph_ball ball;

    while (skgraph_next_ball(walk, &ball)) {
        if (walk->index->meta.clustering == SKGRAPH_ALGORITHM_1)
            write_paper_edges(walk, ball.center, result);
        else
            write_stored_edges(walk, ball.center, result);
    }
}

PG_FUNCTION_INFO_V1(skgraph_edges);
Datum skgraph_edges(PG_FUNCTION_ARGS) {
    return list_by_walk(fcinfo, SKGRAPH_ALL_SCHEMES & ~(1U << SKGRAPH_NULL_SCHEME), write_edges);
}
