/* Groups of files that hold the same picture. */
#ifndef RBIR_CLI_DUPLICATES_GROUPS_H
#define RBIR_CLI_DUPLICATES_GROUPS_H

#include "cli/duplicates/entries.h"

/* What a file is to the first of its group. */
typedef enum cli_kind { CLI_KEEP, CLI_IDENTICAL, CLI_SAME, CLI_EDITED } cli_kind;

static inline const char *cli_kind_name(cli_kind kind) {
    return (const char *const[]){"keep", "identical", "same", "edited"}[kind];
}

typedef struct cli_member {
    cli_entry *entry;
    cli_kind kind;
    const cli_entry *spare_of; /* the file that makes it needless, or NULL */

    /* For an edited file that is no spare: the shared part, in the first file and in this one. */
    rbir_box boxes[2];
    bool is_mirrored;
} cli_member;

/* A group is a GArray of two or more members. */
static inline cli_member *cli_member_at(const GArray *group, guint place) {
    return &g_array_index(group, cli_member, place);
}

/* Every member has been confirmed against the first itself, never by way of a third. */
GPtrArray *cli_find_groups(cli_library *library, bool only_identical);

#endif
