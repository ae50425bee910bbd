/* Guesses how two pictures lie to each other, refines the likeliest guesses and judges the best. */
#include "scheme/copy/correlation/correlation.h"

#include <math.h>
#include <string.h>

#include "scheme/copy/correlation/alignment.h"
#include "scheme/copy/correlation/color_agreement.h"
#include "scheme/copy/correlation/similarity.h"

/* In percent. A fit survives a stretch that is wrong by half of one of these steps. */
static const int stretches[] = {100, 116, 86, 135, 74, 156, 64, 181, 55};
#define STRETCHES ((int)(sizeof stretches / sizeof *stretches))

#define SEARCHED_GUESSES 2
#define CORNER_POSES 8
#define MOST_POSES (CORNER_POSES + 2 * SEARCHED_GUESSES)

/* A picture with no detail of this many gray levels is plain. */
#define PLAIN_DETAIL 2.5F

typedef struct workspace {
    rbir_pair pair;
    rbir_mellin_workspace mellin;
    rbir_waves waves[2];
} workspace;

const size_t rbir_correlation_workspace_bytes = sizeof(workspace);

static bool is_plain(rbir_pair *pair, int which) {
    const ptrdiff_t side = RBIR_SIDE / 2, rim = 3;
    float *detail = pair->layers[0];

    RBIR_KERNEL(rbir_layer_detail)(pair->pyramids[which].levels[1], side, detail, pair->layers[1]);
    for (ptrdiff_t y = 0; y < side; y++)
        for (ptrdiff_t x = 0; x < side; x++) {
            /* Where a gradient ends, it seems to have some detail. */
            bool at_rim = x < rim || y < rim || x >= side - rim || y >= side - rim;

            if (fabsf(detail[y * side + x]) > (at_rim ? 3 * PLAIN_DETAIL : PLAIN_DETAIL))
                return false;
        }
    return true;
}

/* The whole content, taken to be stretched by that many percent. */
static rbir_view view_of(const rbir_picture *picture, int stretch) {
    return (rbir_view){{{50, 50}, {100, 100}, 0},
                       {picture->width * stretch, picture->height * 100}};
}

/* The width that the content has when its area is 1, limited as in the spectrum. */
static float unit_width(const rbir_pyramid *pyramid, const rbir_view *view) {
    float ratio =
        pyramid->share[0] * (float)view->shape[0] / (pyramid->share[1] * (float)view->shape[1]);

    return sqrtf(fminf(16, fmaxf(1.0F / 16, ratio)));
}

static rbir_pose pose_of(const rbir_similarity *similarity, float from_width, float to_width) {
    const float(*m)[2] = similarity->matrix;
    rbir_map map = {{{m[0][0] * from_width / to_width, m[0][1] / from_width / to_width, 0},
                     {m[1][0] * from_width * to_width, m[1][1] / from_width * to_width, 0}}};
    float determinant = rbir_map_determinant(&map);
    rbir_map inverse = {{{map.at[1][1] / determinant, -map.at[0][1] / determinant, 0},
                         {-map.at[1][0] / determinant, map.at[0][0] / determinant, 0}}};
    int frame = fabsf(determinant) > 1;

    return (rbir_pose){frame, frame ? inverse : map, (float)similarity->strength};
}

/* Best first. It is stable, unlike qsort, so that ties fall alike everywhere. */
static void rank_poses(rbir_pose *poses, int count) {
    for (int next = 1; next < count; next++) {
        rbir_pose pose = poses[next];
        int place = next;

        for (; place > 0 && poses[place - 1].fit < pose.fit; place--)
            poses[place] = poses[place - 1];
        poses[place] = pose;
    }
}

/* Expects the waves of the first picture, and the second one prepared. */
static void guess_from_spectra(workspace *work, const rbir_picture *a, const rbir_picture *b,
                               rbir_pose *poses) {
    rbir_view from = view_of(a, 100);
    rbir_pose guesses[2 * STRETCHES];

    for (int i = 0; i < STRETCHES; i++) {
        rbir_view to = view_of(b, stretches[i]);
        rbir_similarity found[2];

        RBIR_KERNEL(rbir_mellin_waves)(&work->mellin, &to, &work->waves[1]);
        RBIR_KERNEL(rbir_find_similarities)(&work->waves[0], &work->waves[1], found);
        for (int mirrored = 0; mirrored < 2; mirrored++)
            guesses[2 * i + mirrored] =
                pose_of(&found[mirrored], unit_width(&work->pair.pyramids[0], &from),
                        unit_width(&work->pair.pyramids[1], &to));
    }
    rank_poses(guesses, 2 * STRETCHES);
    for (ptrdiff_t i = 0; i < SEARCHED_GUESSES; i++)
        RBIR_KERNEL(rbir_find_shifts)(&work->pair, &guesses[i], &poses[2 * i]);
}

/* Corners onto corners: these need no spectrum, which a simple drawing hardly has. */
static void guess_from_corners(rbir_pose *poses) {
    for (int i = 0; i < CORNER_POSES; i++) {
        int turned = i >> 2;

        poses[i] = (rbir_pose){0};
        poses[i].map.at[0][turned] = i & 1 ? -1 : 1;
        poses[i].map.at[1][!turned] = i & 2 ? -1 : 1;
    }
}

static rbir_pose best_pose(rbir_pair *pair, rbir_pose *poses) {
    static const struct {
        int poses, level, steps;
    } rounds[] = {{MOST_POSES, 2, 0}, {4, 2, 5}, {2, 1, 4}, {1, 0, 2}};

    for (size_t round = 0; round < sizeof rounds / sizeof *rounds; round++) {
        for (int i = 0; i < rounds[round].poses; i++)
            RBIR_KERNEL(rbir_refine_pose)
        (pair, &poses[i], rounds[round].level, rounds[round].steps);
        rank_poses(poses, rounds[round].poses);
    }
    return poses[0];
}

static bool has_margins(const rbir_pyramid *pyramid) {
    return pyramid->share[0] < 1 || pyramid->share[1] < 1;
}

static void take_in(workspace *work, const rbir_picture *picture, int which) {
    RBIR_KERNEL(rbir_mellin_prepare)(picture, &work->mellin);
    RBIR_KERNEL(rbir_build_pyramid)
    (picture, &work->mellin.content, &work->pair.pyramids[which], work->pair.warped);
    memset(work->pair.has_texture[which], 0, sizeof work->pair.has_texture[which]);
}

static double correlate(const rbir_picture *a, const rbir_picture *b, workspace *work) {
    const rbir_picture *const pictures[] = {a, b};
    rbir_view whole = view_of(a, 100);
    rbir_pose poses[MOST_POSES], pose;
    float agreement;

    take_in(work, a, 0);
    RBIR_KERNEL(rbir_mellin_waves)(&work->mellin, &whole, &work->waves[0]);
    take_in(work, b, 1);
    if (is_plain(&work->pair, 0) && is_plain(&work->pair, 1))
        return rbir_plain_agreement(pictures, work->pair.pyramids);

    guess_from_corners(poses);
    guess_from_spectra(work, a, b, poses + CORNER_POSES);
    pose = best_pose(&work->pair, poses);
    agreement = RBIR_KERNEL(rbir_agreement)(&work->pair, &pose);

    /* On a plain background, another hue means another product, and not an edit. */
    if (has_margins(&work->pair.pyramids[0]) && has_margins(&work->pair.pyramids[1]))
        agreement *= rbir_hue_agreement(pictures, work->pair.pyramids, &pose);
    return agreement;
}

double rbir_correlation(const rbir_picture *a, const rbir_picture *b, void *workspace) {
    /* The search is not symmetric, so the pictures are put in an order of their own. */
    int order = memcmp(a->planes, b->planes, sizeof a->planes);

    if (order == 0)
        return 1;
    return order < 0 ? correlate(a, b, workspace) : correlate(b, a, workspace);
}
