/* Reservoir sampling of a table's rows. */
#include "skgraph/build/survey.h"

#define LEAST_SAMPLES 256
#define KILOBYTES_PER_SAMPLE 2

skgraph_survey *skgraph_begin_survey(int kilobytes) {
    int room = Max(LEAST_SAMPLES, Min(kilobytes / KILOBYTES_PER_SAMPLE, SKGRAPH_MOST_SAMPLES));
    skgraph_survey *survey =
        palloc(offsetof(skgraph_survey, samples) + room * sizeof(skgraph_sample));

    *survey = (skgraph_survey){.room = room};
    /* Seeded alike in every build, so that builds repeat. */
    pg_prng_seed(&survey->random, 1);
    return survey;
}

skgraph_sample *skgraph_survey_row(skgraph_survey *survey, int scheme) {
    uint64 before = survey->all_rows++;
    uint64 place = survey->count < survey->room ? (uint64)survey->count++
                                                : pg_prng_uint64_range(&survey->random, 0, before);

    survey->rows[scheme]++;
    return place < (uint64)survey->room ? &survey->samples[place] : NULL;
}
