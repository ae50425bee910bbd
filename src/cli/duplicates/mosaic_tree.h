/* A k-d tree that finds the mosaics near a given one, and gives out each only once. */
#ifndef RBIR_CLI_DUPLICATES_MOSAIC_TREE_H
#define RBIR_CLI_DUPLICATES_MOSAIC_TREE_H

#include <glib.h>
#include <stdbool.h>

#include "compare/summary/mosaic.h"

typedef struct cli_mosaic {
    guint8 cells[RBIR_MOSAIC_BYTES];
    gint64 id;
    int width, height;
} cli_mosaic;

/* Whether the two may be of the same picture. */
bool cli_mosaics_agree(const cli_mosaic *a, const cli_mosaic *b);

typedef struct cli_mosaic_tree cli_mosaic_tree;

/* Reorders the mosaics, which must outlast the tree. */
cli_mosaic_tree *cli_new_mosaic_tree(cli_mosaic *mosaics, size_t count);
void cli_free_mosaic_tree(cli_mosaic_tree *tree);

/* Whether any other agrees with this one of the tree's. Safe on any thread, until one is taken. */
bool cli_has_like_mosaic(cli_mosaic_tree *tree, const cli_mosaic *mosaic);

/* Moves all that agree with it, itself too, from the tree to the array. */
void cli_take_like_mosaics(cli_mosaic_tree *tree, const cli_mosaic *mosaic, GPtrArray *taken);

#endif
