/* Weighs a picture against those that are known to be the same. */
#include "cli/duplicates/keeper.h"

#include "cli/duplicates/ranking.h"

/* Positive if the other is the better to keep by its place or its detail, negative if the worse. */
static int merit_of_other(const cli_picture *picture, cli_verdict verdict) {
    int trash = cli_best_entry(picture)->is_in_trash - cli_best_entry(verdict.other)->is_in_trash;

    return trash != 0 ? trash : -verdict.detail;
}

static bool is_outdone(const cli_picture *picture) {
    for (guint i = 0; i < picture->verdicts->len; i++) {
        cli_verdict verdict = g_array_index(picture->verdicts, cli_verdict, i);

        if (verdict.is_same && !verdict.other->keeper && merit_of_other(picture, verdict) > 0)
            return true;
    }
    return false;
}

typedef struct standing {
    cli_picture *picture;
    bool is_outdone;
} standing;

/* Ties in detail are no order, and would lead in circles past the one that nothing outdoes. */
static bool ranks_before(standing a, standing b) {
    if (a.is_outdone != b.is_outdone)
        return b.is_outdone;
    return cli_compare_entries(cli_best_entry(a.picture), cli_best_entry(b.picture)) < 0;
}

cli_picture *cli_better_than(cli_picture *picture) {
    standing own = {picture, is_outdone(picture)}, best = {0};

    for (guint i = 0; i < picture->verdicts->len; i++) {
        cli_verdict verdict = g_array_index(picture->verdicts, cli_verdict, i);
        int merit = merit_of_other(picture, verdict);

        if (!verdict.is_same || verdict.other->keeper || merit < 0)
            continue;

        standing other = {verdict.other, is_outdone(verdict.other)};

        if ((merit > 0 || ranks_before(other, own)) && (!best.picture || ranks_before(other, best)))
            best = other;
    }
    return best.picture;
}
