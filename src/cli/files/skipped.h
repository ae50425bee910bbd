/* Places that hold deleted files, thumbnails or snapshots, and so no picture worth keeping. */
#ifndef RBIR_CLI_FILES_SKIPPED_H
#define RBIR_CLI_FILES_SKIPPED_H

#include <stdbool.h>

/* Whether the last part of an absolute path names such a place. */
bool cli_is_trash(const char *path);

/* Whether any part does. */
bool cli_is_in_trash(const char *path);

#endif
