/* The files in folders. */
#ifndef RBIR_CLI_LOAD_WALK_H
#define RBIR_CLI_LOAD_WALK_H

#include "cli/files/file.h"

typedef struct cli_listing {
    GPtrArray *roots;  /* the paths that were asked for, resolved */
    GPtrArray *trees;  /* those, and the targets of links: all files lie within them */
    GArray *files;     /* of cli_file: each regular file once, sorted by path */
    size_t unreadable; /* folders and links, each named on stderr */
    size_t skipped;    /* bins and the like, and what is excluded; a folder counts once */
} cli_listing;

/* Follows symbolic links. Exits if one of the paths does not exist. The globs may be NULL. */
cli_listing cli_walk(char **paths, const GPtrArray *excluded_globs);
void cli_clear_listing(cli_listing *listing);

bool cli_is_under_a_root(const cli_listing *listing, const char *path);

#endif
