/* Cuts a set of rows in two along the direction in which their sketches differ most. */
#ifndef RBIR_SKGRAPH_WRITE_BISECT_H
#define RBIR_SKGRAPH_WRITE_BISECT_H

#include "skgraph/storage/cluster.h"

/* The centroids of the two halves. */
typedef struct skgraph_poles {
    int bytes;
    uint8 first[RBIR_MAX_SKETCH_BYTES];
    uint8 second[RBIR_MAX_SKETCH_BYTES];
} skgraph_poles;

/* Negative nearer the first pole, positive nearer the second. */
int32 skgraph_side_of(const skgraph_poles *poles, const uint8 *sketch);

/* Finds the poles of two or more members, sets their sides, and counts the negative ones. */
int skgraph_bisect(skgraph_member *members, int count, int bytes, skgraph_poles *poles);

typedef struct skgraph_parting {
    int column;
    uint64 least_right; /* the members from the cut on have this code or a greater */
    int cut;
} skgraph_parting;

/*
 * Sorts the members by one of these columns in which they differ, and finds the cut between two
 * codes that is nearest the middle. The columns take turns. False if they differ in none.
 */
bool skgraph_part_by_column(skgraph_member *members, int count, uint32 columns, uint32 turn,
                            skgraph_parting *parting);

/* Reorders the members so that none before the cut has a greater side than one from it on. */
void skgraph_cut(skgraph_member *members, int count, int cut);

#endif
