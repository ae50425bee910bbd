/* Cuts a set of rows in two along the direction in which their sketches differ most. */
#ifndef RBIR_SKGRAPH_WRITE_BISECT_H
#define RBIR_SKGRAPH_WRITE_BISECT_H

#include "skgraph/storage/cluster.h"

/*
 * Finds the centroids of two halves of two or more members. Sets each one's side, which is negative
 * nearer the first centroid, and counts the negative ones.
 */
int skgraph_bisect(skgraph_member *members, int count, int bytes);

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
