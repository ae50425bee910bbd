/* The files in folders, and whether they have changed. */
#ifndef RBIR_CLI_FILES_WALK_H
#define RBIR_CLI_FILES_WALK_H

#include "cli/base/report.h"

typedef struct cli_file {
    char *path; /* absolute, and through no symbolic link */
    gint64 size;
    /* In microseconds since 1970. Editors that restore the first cannot restore the second. */
    gint64 modified, changed;
} cli_file;

typedef struct cli_listing {
    GPtrArray *roots;  /* the paths that were asked for, resolved */
    GArray *files;     /* of cli_file: each regular file once, sorted by path */
    size_t unreadable; /* folders and links, each named on stderr */
} cli_listing;

/* Follows symbolic links. Exits if one of the paths does not exist. */
cli_listing cli_walk(char **paths);
void cli_clear_listing(cli_listing *listing);

bool cli_is_within(const char *path, const char *folder);
bool cli_same_version(const cli_file *a, const cli_file *b);

typedef enum cli_presence { CLI_FILE_SAME, CLI_FILE_CHANGED, CLI_FILE_GONE } cli_presence;

/* Compares with what is on disk now. A file that cannot be looked at counts as changed. */
cli_presence cli_look_for(const cli_file *file);

#endif
