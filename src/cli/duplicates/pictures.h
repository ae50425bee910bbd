/* The table as rbir duplicates sees it: distinct pictures, and the pairs that might be copies. */
#ifndef RBIR_CLI_DUPLICATES_PICTURES_H
#define RBIR_CLI_DUPLICATES_PICTURES_H

#include "cli/db/table.h"

/* Rows whose thumbnails are equal are one picture. */
typedef struct cli_picture {
    GPtrArray *rows;                 /* of cli_row, the largest first */
    gint64 id;                       /* of the row that stands for them all */
    GPtrArray *neighbors;            /* the pictures that it is proposed with, the largest first */
    struct cli_picture *root;        /* towards the one that stands for all joined with it */
    struct cli_picture *last_center; /* that it was last compared with */
    bool is_taken;                   /* by a group */
} cli_picture;

typedef struct cli_pictures {
    cli_row *rows;
    size_t row_count;
    cli_picture *all; /* the largest first, so that their addresses are in that order too */
    size_t count;
} cli_pictures;

/* Reads the table, and fills in each picture's neighbors through the index. */
cli_pictures cli_propose_pairs(cli_connection *connection, int jobs);

void cli_clear_pictures(cli_pictures *pictures);

/* Compares the elements of a GPtrArray of pictures or of rows. */
int cli_compare_larger_first(const void *a, const void *b);

#endif
