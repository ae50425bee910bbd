/*
 * The tree is implicit: node n has the children 2n and 2n + 1, which halve its range of the array.
 * Nodes count the mosaics that they still hold, so a crowd of like ones is walked only once.
 */
#include "cli/duplicates/mosaic_tree.h"

#include "compare/same.h"

#define LEAF_SIZE 16
#define SAMPLE_SIZE 16

typedef struct node {
    guint32 left; /* how many it still holds */
    guint8 cell, median;
    guint8 low[RBIR_MOSAIC_CELLS],
        high[RBIR_MOSAIC_CELLS]; /* of its lumas, widened by the radius */
} node;

struct cli_mosaic_tree {
    cli_mosaic *mosaics;
    size_t count;
    bool *is_taken;
    node *nodes;
};

bool cli_mosaics_agree(const cli_mosaic *a, const cli_mosaic *b) {
    return rbir_mosaics_are_near(a->cells, b->cells) &&
           rbir_sizes_agree(a->width, a->height, b->width, b->height);
}

static int most_varied_cell(const cli_mosaic *mosaics, size_t count) {
    int sums[RBIR_MOSAIC_BYTES] = {0}, squares[RBIR_MOSAIC_BYTES] = {0}, best = 0;

    for (size_t i = 0; i < SAMPLE_SIZE; i++)
        for (int cell = 0; cell < RBIR_MOSAIC_BYTES; cell++) {
            int level = mosaics[i * count / SAMPLE_SIZE].cells[cell];

            sums[cell] += level;
            squares[cell] += level * level;
        }
    for (int cell = 0; cell < RBIR_MOSAIC_BYTES; cell++) {
        squares[cell] = SAMPLE_SIZE * squares[cell] - sums[cell] * sums[cell];
        best = squares[cell] > squares[best] ? cell : best;
    }
    return best;
}

/* Moves the lower half, by one cell, to the front. Returns the level where the halves meet. */
static int split_at_median(cli_mosaic *mosaics, size_t count, int cell) {
    g_autofree guint8 *is_low = g_new(guint8, count);
    size_t counts[256] = {0}, room = count / 2;
    int median = 0;

    for (size_t i = 0; i < count; i++)
        counts[is_low[i] = mosaics[i].cells[cell]]++;
    while (counts[median] < room)
        room -= counts[median++];
    for (size_t i = 0; i < count; i++) {
        bool fills_room = is_low[i] == median && room > 0;

        room -= fills_room;
        is_low[i] = is_low[i] < median || fills_room;
    }
    for (size_t front = 0, back = count / 2; front < count / 2; front++)
        if (!is_low[front]) {
            while (!is_low[back])
                back++;

            cli_mosaic high = mosaics[front];

            mosaics[front] = mosaics[back];
            mosaics[back++] = high;
        }
    return median;
}

static void widen(node *self, const guint8 *restrict low, const guint8 *restrict high, int by) {
    for (int i = 0; i < RBIR_MOSAIC_CELLS; i++) {
        self->low[i] = MIN(self->low[i], MAX(low[i] - by, 0));
        self->high[i] = MAX(self->high[i], MIN(high[i] + by, UINT8_MAX));
    }
}

static void build(node *nodes, size_t number, cli_mosaic *mosaics, size_t count) {
    node *self = &nodes[number];

    self->left = count;
    memset(self->low, UINT8_MAX, sizeof self->low);
    if (count <= LEAF_SIZE) {
        for (size_t i = 0; i < count; i++)
            widen(self, mosaics[i].cells, mosaics[i].cells, RBIR_MOSAIC_RADIUS);
        return;
    }
    self->cell = most_varied_cell(mosaics, count);
    self->median = split_at_median(mosaics, count, self->cell);
    build(nodes, 2 * number, mosaics, count / 2);
    build(nodes, 2 * number + 1, mosaics + count / 2, count - count / 2);
    for (size_t child = 2 * number; child <= 2 * number + 1; child++)
        widen(self, nodes[child].low, nodes[child].high, 0);
}

static bool may_hold(const node *self, const guint8 *cells) {
    guint8 outside = 0;

    for (int i = 0; i < RBIR_MOSAIC_CELLS; i++)
        outside |= (cells[i] < self->low[i]) | (cells[i] > self->high[i]);
    return self->left > 0 && !outside;
}

cli_mosaic_tree *cli_new_mosaic_tree(cli_mosaic *mosaics, size_t count) {
    cli_mosaic_tree *tree = g_new(cli_mosaic_tree, 1);

    *tree = (cli_mosaic_tree){mosaics, count, g_new0(bool, count),
                              g_new0(node, 4 * (count / LEAF_SIZE + 1))};
    build(tree->nodes, 1, mosaics, count);
    return tree;
}

void cli_free_mosaic_tree(cli_mosaic_tree *tree) {
    g_free(tree->is_taken);
    g_free(tree->nodes);
    g_free(tree);
}

typedef struct search {
    cli_mosaic_tree *tree;
    const cli_mosaic *mosaic;
    GPtrArray *taken; /* NULL to stop at the first other */
} search;

/* Returns how many it found. */
static size_t visit(const search *self, size_t number, size_t first, size_t count) {
    cli_mosaic_tree *tree = self->tree;
    node *here = &tree->nodes[number];
    size_t found = 0;

    if (!may_hold(here, self->mosaic->cells))
        return 0;
    if (count > LEAF_SIZE) {
        int level = self->mosaic->cells[here->cell];

        if (level - RBIR_MOSAIC_RADIUS <= here->median)
            found = visit(self, 2 * number, first, count / 2);
        if (level + RBIR_MOSAIC_RADIUS >= here->median && (self->taken || found == 0))
            found += visit(self, 2 * number + 1, first + count / 2, count - count / 2);
    } else {
        for (size_t i = first; i < first + count; i++) {
            if (tree->is_taken[i] || !cli_mosaics_agree(self->mosaic, &tree->mosaics[i]))
                continue;
            found += self->taken || self->mosaic != &tree->mosaics[i];
            if (self->taken) {
                tree->is_taken[i] = true;
                g_ptr_array_add(self->taken, &tree->mosaics[i]);
            }
        }
    }
    if (self->taken)
        here->left -= found;
    return found;
}

bool cli_has_like_mosaic(cli_mosaic_tree *tree, const cli_mosaic *mosaic) {
    return visit(&(search){tree, mosaic, NULL}, 1, 0, tree->count) > 0;
}

void cli_take_like_mosaics(cli_mosaic_tree *tree, const cli_mosaic *mosaic, GPtrArray *taken) {
    visit(&(search){tree, mosaic, taken}, 1, 0, tree->count);
}
