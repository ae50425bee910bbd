/* The files that a walk found, beside the rows that the table has. */
#ifndef RBIR_CLI_LOAD_INVENTORY_H
#define RBIR_CLI_LOAD_INVENTORY_H

#include "cli/db/table.h"
#include "cli/load/walk.h"

typedef struct cli_known {
    cli_row row;
    bool is_stored;   /* it holds the file's bytes */
    bool is_complete; /* not as version 0.1.0 left it */
    bool has_problem;
    struct cli_found *found; /* at its path, or NULL */
} cli_known;

typedef struct cli_found {
    const cli_file *file;
    cli_known *known; /* with its path, or NULL */
} cli_found;

typedef struct cli_inventory {
    const cli_listing *listing;
    cli_found *found; /* in the listing's order */
    cli_known *known; /* at least those that can matter, in the order of their ids */
    size_t found_count, known_count;
    /* Pairs of the number that a device had at an earlier load and the one that it has now. */
    GHashTable *renumbered;
    /*
     * Another machine's file is here, as on a share, or after this machine was renamed. No copy has
     * its original's times.
     */
    bool is_shared;
    /* Most files at the paths of another machine's rows have their bytes, as after a move. */
    bool is_copied;
} cli_inventory;

/* Whether the row's path is that of another machine's own disk. */
static inline bool cli_is_foreign(const cli_inventory *inventory, const cli_row *row) {
    return row->is_of_other_host && !inventory->is_shared;
}

/* Whether the file at a row's path may have no more than that path in common with the row's. */
bool cli_may_be_namesake(const cli_inventory *inventory, const cli_found *found);

cli_inventory cli_take_inventory(cli_connection *connection, const cli_listing *listing);
void cli_clear_inventory(cli_inventory *inventory);

/* The nearest folder above a missing file that exists. */
typedef struct cli_ancestor {
    char *path;
    gint64 device;
    gint64 born; /* in microseconds since 1970; 0 if unknown */
} cli_ancestor;

/* The caller frees the path. */
cli_ancestor cli_find_ancestor(const char *path);

/* Whether the row's file lay on another file system than its ancestor does. */
bool cli_was_on_other_disk(const cli_inventory *inventory, const cli_row *row,
                           const cli_ancestor *ancestor);

#endif
