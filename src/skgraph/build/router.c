/* A tree of cuts that sends like rows to the same part. */
#include "skgraph/build/router.h"

#include "skgraph/write/bisect.h"

typedef enum cut_kind { NO_CUT, BY_COLUMN, BY_SKETCH } cut_kind;

typedef struct cut {
    cut_kind kind;
    int left_parts;
    skgraph_parting parting;
    skgraph_poles poles;
    int32 median;
    bool turn; /* rows that tie with the median take turns, so that equal rows are parted too */
} cut;

/* In preorder. A tree of n parts has n - 1 cuts. */
struct skgraph_router {
    const skgraph_layout *layout;
    uint32 discrete;
    int parts;
    cut cuts[FLEXIBLE_ARRAY_MEMBER];
};

void skgraph_take_sample(skgraph_sample *sample, const skgraph_layout *layout,
                         const skgraph_member *member) {
    for (int column = 0; column < layout->filters; column++)
        sample->codes[column] = member->codes[column];
    memcpy(sample->sketch, member->sketch, layout->sketch_bytes);
    sample->scheme = layout->number;
}

static void learn(const skgraph_router *router, cut *at, skgraph_member *members, int count,
                  int parts, int depth) {
    int left;

    if (parts < 2 || count < 2)
        return;
    if (skgraph_part_by_column(members, count, router->discrete, depth, &at->parting)) {
        at->kind = BY_COLUMN;
        left = at->parting.cut;
        at->left_parts = Max(1, Min((parts * left + count / 2) / count, parts - 1));
    } else {
        at->kind = BY_SKETCH;
        at->left_parts = parts / 2;
        left = count * at->left_parts / parts;
        skgraph_bisect(members, count, router->layout->sketch_bytes, &at->poles);
        skgraph_cut(members, count, left);
        at->median = PG_INT32_MAX;
        for (int i = left; i < count; i++)
            at->median = Min(at->median, members[i].side);
    }
    learn(router, at + 1, members, left, at->left_parts, depth + 1);
    learn(router, at + at->left_parts, members + left, count - left, parts - at->left_parts,
          depth + 1);
}

skgraph_router *skgraph_make_router(const skgraph_layout *layout, uint32 discrete,
                                    const skgraph_sample *samples, int count, int parts) {
    skgraph_router *router = palloc0(offsetof(skgraph_router, cuts) + parts * sizeof(cut));
    skgraph_member *members = palloc(count * sizeof(skgraph_member));
    int own = 0;

    router->layout = layout;
    router->discrete = discrete;
    router->parts = parts;
    for (int i = 0; i < count; i++)
        if (samples[i].scheme == layout->number)
            members[own++] =
                (skgraph_member){.sketch = samples[i].sketch, .codes = samples[i].codes};
    learn(router, router->cuts, members, own, parts, 0);
    pfree(members);
    return router;
}

static bool goes_right(cut *at, const skgraph_member *member) {
    int32 side;

    if (at->kind == BY_COLUMN)
        return member->codes[at->parting.column] >= at->parting.least_right;
    side = skgraph_side_of(&at->poles, member->sketch);
    return side == at->median ? (at->turn = !at->turn) : side > at->median;
}

int skgraph_route(skgraph_router *router, const skgraph_member *member) {
    cut *at = router->cuts;
    int first = 0;

    for (int parts = router->parts; parts > 1 && at->kind != NO_CUT;) {
        int left = at->left_parts;

        if (goes_right(at, member)) {
            first += left;
            parts -= left;
            at += left;
        } else {
            parts = left;
            at++;
        }
    }
    return first;
}
