/* What a scan looks for, and the test of rows against it: by sketch first, then exactly. */
#ifndef RBIR_SKGRAPH_SEARCH_QUERY_H
#define RBIR_SKGRAPH_SEARCH_QUERY_H

#include "skgraph/graph/walk.h"

#include "access/genam.h"
#include "access/relscan.h"

typedef struct skgraph_query {
    bool is_ordered;        /* by the distance from the first key */
    int order_column;       /* the ORDER BY column of that distance: those before it are NULL */
    bool has_later_columns; /* further distances, of the same scheme, settle its ties */
    bool is_unsatisfiable;  /* no row can pass some condition */
    bool has_radius;        /* so it is exact in every mode */
    bool takes_nulls, takes_signatures;
    bool is_within_slices; /* the bit slices find its rows faster than the clusters */
    bool is_streamed;      /* as in rbir_sketch_run */
    bool needs_recheck;
    skgraph_filter filter;
    int key_count; /* all are of one scheme; there may be none */
    skgraph_key keys[FLEXIBLE_ARRAY_MEMBER];
} skgraph_query;

/* A row that its sketch does not exclude. */
typedef struct skgraph_candidate {
    float bound; /* on the distance from the first key */
    skgraph_row row;
} skgraph_candidate;

typedef struct skgraph_hit {
    double distance;
    ItemPointerData tid;
} skgraph_hit;

/* A candidate that has proved to match. */
typedef struct skgraph_match {
    skgraph_hit hit;
    float bound;
} skgraph_match;

skgraph_query *skgraph_parse_query(IndexScanDesc scan, skgraph_index *index);

/* Says of each row of a sketch page whether its codes pass, and counts those that do. */
int skgraph_test_codes(const skgraph_filter *filter, void *page, const skgraph_layout *layout,
                       bool *passes);

/*
 * Lists the rows of a locked sketch page that may match within the limit of the first key. Also
 * estimates how many pass the filter, and may give a floor, as rbir_sketch_run says.
 */
int skgraph_filter_page(const skgraph_query *query, void *page, const uint8 *upcoming, double limit,
                        skgraph_candidate *candidates, int *passing, float *floor);

/* If so, also gives the distance from the first key. */
bool skgraph_is_match(const skgraph_query *query, const uint8 *signature, double *distance);

/*
 * Computes exact distances, in the candidates' order, and lists the rows that match. Takes and
 * releases buffer locks; the caller holds none.
 */
int skgraph_refine(skgraph_index *index, const skgraph_query *query,
                   const skgraph_candidate *candidates, int count, skgraph_match *matches);

#endif
