/* A tree of cuts by discrete columns, whose leaves divide their rows into cells by sketch. */
#include "skgraph/build/router.h"

#include "skgraph/write/bisect.h"

typedef struct node {
    int left_parts; /* 0 in a leaf */
    skgraph_parting parting;
    skgraph_cells *cells; /* of a leaf with several parts */
} node;

/* In preorder, with n - 1 places for a subtree of n parts. */
struct skgraph_router {
    const skgraph_layout *layout;
    uint32 discrete;
    int parts;
    int64 rows_each;
    node nodes[FLEXIBLE_ARRAY_MEMBER];
};

void skgraph_take_sample(skgraph_sample *sample, const skgraph_layout *layout,
                         const skgraph_member *member) {
    for (int column = 0; column < layout->filters; column++)
        sample->codes[column] = member->codes[column];
    memcpy(sample->sketch, member->sketch, layout->sketch_bytes);
    sample->scheme = layout->number;
}

static void learn(const skgraph_router *router, node *at, skgraph_member *members, int count,
                  int parts, int depth) {
    int left;

    if (parts < 2)
        return;
    /* The test of count only shows clang-tidy that the division below is safe. */
    if (count < 2 ||
        !skgraph_part_by_column(members, count, router->discrete, depth, &at->parting)) {
        at->cells = skgraph_learn_cells(members, count, router->layout->sketch_bytes, parts,
                                        router->rows_each);
        return;
    }
    left = at->parting.cut;
    at->left_parts = Max(1, Min((parts * left + count / 2) / count, parts - 1));
    learn(router, at + 1, members, left, at->left_parts, depth + 1);
    learn(router, at + at->left_parts, members + left, count - left, parts - at->left_parts,
          depth + 1);
}

skgraph_router *skgraph_make_router(const skgraph_layout *layout, uint32 discrete,
                                    const skgraph_sample *samples, int count, int parts,
                                    int64 rows) {
    skgraph_router *router = palloc0(offsetof(skgraph_router, nodes) + parts * sizeof(node));
    skgraph_member *members = palloc(count * sizeof(skgraph_member));
    int own = 0;

    router->layout = layout;
    router->discrete = discrete;
    router->parts = parts;
    router->rows_each = rows / parts;
    for (int i = 0; i < count; i++)
        if (samples[i].scheme == layout->number)
            members[own++] =
                (skgraph_member){.sketch = samples[i].sketch, .codes = samples[i].codes};
    learn(router, router->nodes, members, own, parts, 0);
    pfree(members);
    return router;
}

int skgraph_route(skgraph_router *router, const skgraph_member *member) {
    const node *at = router->nodes;
    int first = 0;

    for (int parts = router->parts; parts > 1;) {
        int left = at->left_parts;

        if (at->cells)
            return first + skgraph_enter_cell(at->cells, member->sketch);
        if (member->codes[at->parting.column] >= at->parting.least_right) {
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

void skgraph_free_router(skgraph_router *router) {
    for (int i = 0; i < router->parts; i++)
        if (router->nodes[i].cells)
            pfree(router->nodes[i].cells);
    pfree(router);
}
