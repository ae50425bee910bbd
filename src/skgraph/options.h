/* The index's options and the settings skgraph.*. */
#ifndef RBIR_SKGRAPH_OPTIONS_H
#define RBIR_SKGRAPH_OPTIONS_H

#include "postgres.h"

#include "utils/relcache.h"

typedef enum skgraph_search_mode {
    SKGRAPH_EXACT_SEARCH,
    SKGRAPH_GRAPH_SEARCH,
    SKGRAPH_PAPER_SEARCH,
} skgraph_search_mode;

typedef struct skgraph_options {
    int32 varlena_header;
    int clustering;
    int k;
    double theta;
} skgraph_options;

extern int skgraph_search;
extern int skgraph_probes;
extern double skgraph_recall_target;

void skgraph_define_options(void);
bytea *skgraph_parse_options(Datum options, bool validate);
skgraph_options skgraph_options_of(Relation relation);

#endif
