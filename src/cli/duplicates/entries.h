/* Rows, with what has become of their files since they were loaded. */
#ifndef RBIR_CLI_DUPLICATES_ENTRIES_H
#define RBIR_CLI_DUPLICATES_ENTRIES_H

#include "cli/db/table.h"
#include "cli/files/disk.h"
#include "cli/files/image_file.h"

typedef struct cli_entry {
    cli_row row;
    cli_presence presence;
    bool is_here;   /* its path leads to something on this machine, if only through a link */
    bool is_stored; /* the table has its bytes */
    bool is_in_trash;
    cli_mount mount;
    bool has_other_names;
    bool is_unreadable;
} cli_entry;

typedef struct cli_library {
    cli_connection *connection;
    GMutex lock;         /* for the connection and for is_unreadable, while threads run */
    GHashTable *entries; /* by id */
    size_t unreadable;
} cli_library;

void cli_open_library(cli_library *library, cli_connection *connection);
void cli_close_library(cli_library *library);

/* Adds the rows of these ids, an array of gint64, that the library lacks, and looks at their files.
 */
void cli_read_entries(cli_library *library, const GArray *ids);

/* NULL if the row was not read, or has been deleted. */
cli_entry *cli_entry_of(const cli_library *library, gint64 id);

/* For $n::int8[]. The caller frees it. */
char *cli_id_array(const gint64 *ids, size_t count);

/* Opens the file or, if that is gone, the stored image. Safe on any thread, as is the next. */
bool cli_open_entry(cli_library *library, cli_entry *entry, cli_image_file *file);

/* Names the file on stderr, once. */
void cli_report_unreadable(cli_library *library, cli_entry *entry, const char *reason);

bool cli_have_equal_bytes(const cli_entry *a, const cli_entry *b);

/* Some mounts show whole seconds only. */
static inline gint64 cli_second_of(gint64 microseconds) {
    return microseconds / G_USEC_PER_SEC;
}

/* Whether two of equal bytes are hard links, or may be one file that two mounts show. */
bool cli_are_names_of_one_file(const cli_entry *a, const cli_entry *b);

#endif
