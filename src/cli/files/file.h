/* Files on disk: their bytes, and whether they have changed. */
#ifndef RBIR_CLI_FILES_FILE_H
#define RBIR_CLI_FILES_FILE_H

#include <sys/stat.h>

#include "cli/base/report.h"

/* A message to the server must stay under 1 GiB. */
#define CLI_MOST_FILE_BYTES 1000000000

typedef struct cli_file {
    char *path; /* absolute, and through no symbolic link */
    gint64 size;
    /* In microseconds since 1970. Editors that restore the first cannot restore the second. */
    gint64 modified, changed;
    /* 0 if unknown. Either may be another after the disk is mounted again. */
    gint64 device, inode;
} cli_file;

cli_file cli_file_of(char *path, const struct stat *status);

bool cli_is_within(const char *path, const char *folder);
bool cli_same_version(const cli_file *a, const cli_file *b);

typedef enum cli_presence { CLI_FILE_SAME, CLI_FILE_CHANGED, CLI_FILE_GONE } cli_presence;

/* Compares with what is on disk now. A file that cannot be looked at counts as changed. */
cli_presence cli_look_for(const cli_file *file);

/* Here and below, a returned string says why the file is unreadable, and the caller frees it. */

/* Reads at most the first size bytes of a regular file, and never waits for a pipe. */
char *cli_read_head(const char *path, void *head, size_t *size);

/* Reads all of a regular file, and never waits for a pipe. */
char *cli_read_file(const char *path, GBytes **bytes);

#define CLI_STANDARD_INPUT "-"

/* Reads a file that the user named, which may be a pipe or standard input. */
char *cli_read_stream(const char *path, GBytes **bytes);

#define CLI_SHA256_BYTES 32

void cli_sha256(const void *bytes, size_t size, guint8 digest[CLI_SHA256_BYTES]);

#endif
