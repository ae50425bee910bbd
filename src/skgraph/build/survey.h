/* How many rows of each scheme a table has, and a random sample of them. */
#ifndef RBIR_SKGRAPH_BUILD_SURVEY_H
#define RBIR_SKGRAPH_BUILD_SURVEY_H

#include "skgraph/build/router.h"

#include "common/pg_prng.h"

typedef struct skgraph_survey {
    int64 rows[SKGRAPH_SCHEMES], all_rows;
    pg_prng_state random;
    int count, room;
    skgraph_sample samples[FLEXIBLE_ARRAY_MEMBER];
} skgraph_survey;

/* Its sample takes a small part of this memory. Free it with pfree(). */
skgraph_survey *skgraph_begin_survey(int kilobytes);

/* Counts a row. If it is drawn, gives the sample that the caller must fill, and else NULL. */
skgraph_sample *skgraph_survey_row(skgraph_survey *survey, int scheme);

#endif
