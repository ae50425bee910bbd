/* Decides whether some place, or some tone, fits a prediction far worse than the rest do. */
#ifndef RBIR_COMPARE_OUTLIERS_H
#define RBIR_COMPARE_OUTLIERS_H

#include "compare/misfit/misfit.h"

#define RBIR_WORST_BLOCKS 32
#define RBIR_MULTIPLE_BINS 32
#define RBIR_TONES 8

/* The caller zeroes it. */
typedef struct rbir_misfit_tally {
    float *all_peaks; /* room for that of each block, or NULL */
    float peaks[RBIR_WORST_BLOCKS], spots[RBIR_WORST_BLOCKS],
        multiples[RBIR_WORST_BLOCKS]; /* the worst first */
    bool is_optimized;
    int32_t by_multiple[RBIR_MULTIPLE_BINS]; /* how many of the busy blocks */
    /* By the level of the blocks: how many there are, and the sum of their offsets. */
    int32_t by_tone[RBIR_TONES];
    double offsets[RBIR_TONES];
} rbir_misfit_tally;

void rbir_tally_misfits(rbir_misfit_tally *tally, const rbir_prediction *prediction, int32_t row);

typedef struct rbir_misfit_verdict {
    bool fits;
    bool is_exact;         /* saving the prediction would give this very channel */
    bool is_certain;       /* and not even faint grain of another picture would */
    bool is_close;         /* or would, but for a few blocks */
    float usual_peak;      /* that of the fifth worst block */
    float hidden_multiple; /* of JPEG's usual table, that the busy blocks have lost besides */
} rbir_misfit_verdict;

rbir_misfit_verdict rbir_judge_misfits(const rbir_misfit_tally *tally, const rbir_reading *copy,
                                       const rbir_reading *other);

/* Unless the luma is close, an earlier saving has left too much noise to judge more than tones. */
rbir_misfit_verdict rbir_judge_chroma_misfits(const rbir_misfit_tally *tally,
                                              rbir_misfit_verdict luma);

#endif
