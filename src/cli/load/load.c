/* rbir load: decides which files need loading, and counts what became of them. */
#include "cli/load/load.h"

#include <errno.h>
#include <stdio.h>

#include "cli/base/path.h"
#include "cli/load/ingest.h"
#include "cli/load/moves.h"
#include "cli/load/prune.h"

/* Storing a file this large may cost a small server its process, so such files come last. */
#define HUGE_FILE_BYTES (64 << 20)

static struct {
    bool store, prune, force;
    GPtrArray *excluded_globs;
} options;

typedef struct tally {
    size_t outcomes[CLI_OUTCOMES];
    size_t unchanged, moved, skipped, gone;
    bool is_pruned;
} tally;

static bool is_huge(const cli_job *job) {
    return job->stores && job->file->size >= HUGE_FILE_BYTES;
}

static int compare_smaller_first(const void *a, const void *b) {
    gint64 first = ((const cli_job *)a)->file->size, second = ((const cli_job *)b)->file->size;

    return (first > second) - (first < second);
}

static void plan_jobs(const cli_inventory *inventory, GArray *jobs, GArray *huge, tally *counts) {
    for (size_t i = 0; i < inventory->found_count; i++) {
        const cli_known *known = inventory->found[i].known;
        cli_job job = {.file = inventory->found[i].file,
                       .known = known,
                       .may_be_namesake = known && !options.force &&
                                          cli_may_be_namesake(inventory, &inventory->found[i]),
                       .stores = options.store || (known && known->is_stored)};

        /* An older row that was completed from outside the folders still lacks its inode. */
        if (known && known->is_complete && !known->has_problem &&
            (known->row.file.inode != 0 || job.file->inode == 0) &&
            cli_same_version(job.file, &known->row.file) && job.stores == known->is_stored)
            counts->unchanged++;
        else
            g_array_append_val(is_huge(&job) ? huge : jobs, job);
    }
    for (size_t i = 0; i < inventory->known_count; i++)
        if (!inventory->known[i].found && !inventory->known[i].is_complete)
            g_array_append_vals(jobs, &(cli_job){.known = &inventory->known[i]}, 1);
    g_array_sort(huge, compare_smaller_first);
}

static void run_jobs(cli_connection *connection, const GArray *jobs, tally *counts) {
    cli_ingest(connection, (cli_job *)jobs->data, jobs->len);
    for (guint i = 0; i < jobs->len; i++) {
        const cli_job *job = &g_array_index(jobs, cli_job, i);

        counts->outcomes[job->outcome]++;
        counts->unchanged += job->outcome == CLI_COMPLETED && job->file;
    }
}

/* Of the rows under the roots whose files were not found, marks or returns those that need it. */
static GPtrArray *find_gone_rows(cli_connection *connection, const cli_inventory *inventory,
                                 tally *counts) {
    GPtrArray *gone = g_ptr_array_new();

    for (size_t i = 0; i < inventory->known_count; i++) {
        cli_known *known = &inventory->known[i];
        const cli_file *file = &known->row.file;
        struct stat status;

        if (known->found || !cli_is_under_a_root(inventory->listing, file->path))
            continue;
        if (cli_look_for(file) == CLI_FILE_GONE || g_file_test(file->path, G_FILE_TEST_IS_DIR)) {
            g_ptr_array_add(gone, known);
        } else if (stat(file->path, &status) != 0) {
            /* The walk has named the folder. */
            if (!known->has_problem)
                cli_mark_row(connection, &known->row, g_strerror(errno));
        } else if (!S_ISREG(status.st_mode)) {
            cli_note_path(file->path, "not a regular file");
            cli_mark_row(connection, &known->row, "not a regular file");
            counts->outcomes[CLI_FAULTY]++;
        }
    }
    return gone;
}

/* A search that follows at once would otherwise be planned for the table as it was. */
static void analyze(cli_connection *connection, size_t new_rows) {
    g_autoptr(PGresult) size =
        CLI_QUERY(connection, "SELECT reltuples FROM pg_class WHERE oid = $1::regclass",
                  cli_text(connection->table));

    if ((double)new_rows > MAX(cli_get_double(size, 0, 0) / 10, 0))
        CLI_RUN(connection, "ANALYZE {table} (id, sig, copy_sig, {problem})");
}

static void print_summary(const tally *counts) {
    const struct {
        size_t count;
        const char *words;
    } rest[] = {
        {counts->moved, "moved"},
        {counts->outcomes[CLI_NO_IMAGE], "not images"},
        {counts->skipped, "skipped (bins, thumbnails, snapshots or excluded)"},
        {counts->outcomes[CLI_COMPLETED], "older rows completed"},
        {counts->gone, counts->is_pruned ? "pruned" : "gone (--prune deletes their rows)"},
    };

    printf("%zu added, %zu updated, %zu unchanged, %zu unreadable", counts->outcomes[CLI_ADDED],
           counts->outcomes[CLI_UPDATED], counts->unchanged - MIN(counts->moved, counts->unchanged),
           counts->outcomes[CLI_FAULTY]);
    for (size_t i = 0; i < G_N_ELEMENTS(rest); i++)
        if (rest[i].count > 0)
            printf(", %zu %s", rest[i].count, rest[i].words);
    putchar('\n');
}

static cli_status run(char **operands) {
    g_autoptr(cli_connection) connection = cli_connect();
    cli_listing listing = cli_walk(operands, options.excluded_globs);
    tally counts = {.outcomes[CLI_FAULTY] = listing.unreadable, .skipped = listing.skipped};
    g_autoptr(GArray) jobs = g_array_new(false, false, sizeof(cli_job));
    g_autoptr(GArray) huge = g_array_new(false, false, sizeof(cli_job));

    cli_open_table(connection, true);

    cli_inventory inventory = cli_take_inventory(connection, &listing);

    counts.moved = cli_follow_moves(connection, &inventory, options.prune);
    plan_jobs(&inventory, jobs, huge, &counts);
    run_jobs(connection, jobs, &counts);
    /* Building an index over the first rows is quicker than growing it with them. */
    cli_index_table(connection);
    run_jobs(connection, huge, &counts);

    g_autoptr(GPtrArray) gone = find_gone_rows(connection, &inventory, &counts);
    bool is_refused = options.prune && !options.force && cli_refuse_pruning(&inventory, gone);

    counts.gone = gone->len;
    counts.is_pruned = options.prune && !is_refused;
    if (counts.is_pruned && gone->len > 0)
        cli_prune(connection, gone);
    analyze(connection, counts.outcomes[CLI_ADDED] + counts.outcomes[CLI_COMPLETED]);
    print_summary(&counts);
    cli_clear_inventory(&inventory);
    cli_clear_listing(&listing);
    return is_refused ? CLI_FAILED : counts.outcomes[CLI_FAULTY] > 0 ? CLI_UNREADABLE : CLI_DONE;
}

static void check(char **operands) {
    if (!operands[0])
        cli_fail(CLI_USAGE, "load needs a folder");
}

static void exclude(const char *text) {
    /* The shell completes a folder's name as ./name/. */
    char *glob = g_strdup(g_str_has_prefix(text, "./") ? text + 2 : text);

    if (g_str_has_suffix(glob, "/"))
        glob[strlen(glob) - 1] = '\0';
    if (!glob[0])
        cli_fail(CLI_USAGE, "--exclude needs a name or a pattern");
    if (!options.excluded_globs)
        options.excluded_globs = g_ptr_array_new();
    g_ptr_array_add(options.excluded_globs, glob);
}

static const cli_option load_options[] = {
    {"exclude", 0, "GLOB", "skip files and folders that match; may be repeated", .parse = exclude},
    {"store", .help = "keep each file's bytes too, in the column data", .flag = &options.store},
    {"prune", .help = "delete the rows of files that are gone from these folders",
     .flag = &options.prune},
    {"force", .help = "also prune or replace rows of a missing disk or another machine",
     .flag = &options.force},
    {0},
};

const cli_command cli_load_command = {
    "load",
    "  rbir load [OPTION]... DIR...       add the new and changed images in these folders\n",
    load_options, check, run};
