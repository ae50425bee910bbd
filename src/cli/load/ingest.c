/*
 * The threads share one connection: the one that fills a batch sends it, while the others go on. A
 * statement is a transaction, and a path has at most one row, so a load may stop anywhere.
 */
#include "cli/load/ingest.h"

#include "cli/base/parallel.h"
#include "cli/base/path.h"
#include "cli/load/store.h"

#define BATCH_ROWS 128
#define BATCH_DATA_BYTES (2 << 20)
/* An interrupted load loses no more work than this. */
#define BATCH_MICROSECONDS (2 * (gint64)G_USEC_PER_SEC)

typedef struct pending {
    cli_change change;
    cli_job *job;
} pending;

typedef struct ingestion {
    cli_job *jobs;

    GMutex connection_lock;
    cli_connection *connection;

    /* Never held together with the other. */
    GMutex batch_lock;
    GPtrArray *batch; /* of pending */
    size_t batch_bytes;
    gint64 batch_started;
} ingestion;

static void free_pending(void *argument) {
    pending *item = argument;

    cli_clear_description(&item->change.description);
    g_bytes_unref(item->change.data);
    g_free((char *)item->change.problem);
    g_free(item);
}

void cli_mark_row(cli_connection *connection, const cli_row *row, const char *problem) {
    const cli_change *change =
        &(cli_change){.parts = CLI_PROBLEM, .id = row->id, .file = &row->file, .problem = problem};

    PQclear(cli_require(cli_try_changes(connection, &change, 1)));
}

/* The server is out of memory, or a value is over one of its limits. */
static bool was_too_large(const PGresult *result) {
    return cli_failed_with(result, "53200") || cli_failed_with(result, "54000");
}

static void send_alone(cli_connection *connection, const pending *item) {
    const cli_change *change = &item->change;
    g_autoptr(PGresult) result = cli_try_changes(connection, &change, 1);

    if (cli_succeeded(result))
        return;
    if (!was_too_large(result))
        cli_fail_path(CLI_FAILED, change->file->path, cli_error_of(result));

    g_autofree char *reason =
        g_strconcat("the server cannot store it: ", cli_error_of(result), NULL);

    cli_note_path(change->file->path, reason);
    item->job->outcome = CLI_FAULTY;
    /* Else the row still describes the file. */
    if (item->job->known && change->parts & CLI_PICTURE)
        cli_mark_row(connection, &item->job->known->row, reason);
}

/* Two loads that lock their rows in one order seldom deadlock. */
static int compare_pending(const void *a, const void *b) {
    const cli_change *first = &(*(pending *const *)a)->change;
    const cli_change *second = &(*(pending *const *)b)->change;

    return first->parts != second->parts ? (int)first->parts - (int)second->parts
                                         : strcmp(first->file->path, second->file->path);
}

static void send_batch(ingestion *self, GPtrArray *batch) {
    const cli_change *changes[BATCH_ROWS];

    g_ptr_array_sort(batch, compare_pending);
    for (guint i = 0; i < batch->len; i++)
        changes[i] = &((pending *)batch->pdata[i])->change;
    g_mutex_lock(&self->connection_lock);
    for (guint start = 0, end = 0; start < batch->len; start = end) {
        while (end < batch->len && changes[end]->parts == changes[start]->parts)
            end++;

        g_autoptr(PGresult) together =
            end - start > 1 ? cli_try_changes(self->connection, changes + start, end - start)
                            : NULL;

        for (guint i = start; i < end && !cli_succeeded(together); i++)
            send_alone(self->connection, batch->pdata[i]);
    }
    g_mutex_unlock(&self->connection_lock);
    g_ptr_array_unref(batch);
}

static GPtrArray *take_batch(ingestion *self) {
    GPtrArray *batch = self->batch;

    self->batch = g_ptr_array_new_with_free_func(free_pending);
    self->batch_bytes = 0;
    self->batch_started = g_get_monotonic_time();
    return batch;
}

static void submit(ingestion *self, pending *item) {
    size_t bytes = item->change.data ? g_bytes_get_size(item->change.data) : 0;
    GPtrArray *full = NULL;

    if (bytes >= BATCH_DATA_BYTES) {
        full = g_ptr_array_new_with_free_func(free_pending);
        g_ptr_array_add(full, item);
    } else {
        g_mutex_lock(&self->batch_lock);
        g_ptr_array_add(self->batch, item);
        self->batch_bytes += bytes;
        if (self->batch->len == BATCH_ROWS || self->batch_bytes >= BATCH_DATA_BYTES ||
            g_get_monotonic_time() - self->batch_started >= BATCH_MICROSECONDS)
            full = take_batch(self);
        g_mutex_unlock(&self->batch_lock);
    }
    if (full)
        send_batch(self, full);
}

static char *describe(GBytes *bytes, cli_change *change) {
    g_auto(cli_image_file) image = {0};
    char *reason = cli_open_image_bytes(bytes, change->file->path, &image);

    change->format = image.format;
    change->has_exif = image.has_exif;
    change->taken = image.taken;
    return reason ? reason : cli_describe(&image, &change->description);
}

static bool was_replaced(const cli_file *file) {
    struct stat status;

    return cli_look_for(file) == CLI_FILE_CHANGED && stat(file->path, &status) == 0 &&
           (gint64)status.st_ino != file->inode;
}

/* Whether a row would get another file's picture beside the user's columns. */
static bool would_mix_up(cli_job *job) {
    if (job->may_be_namesake) {
        cli_note_path(job->file->path,
                      "another machine has loaded a different file of this path: "
                      "give each machine a --table of its own, or replace it with --force");
        job->outcome = CLI_FAULTY;
        return true;
    }
    /* The next load sees whether it has moved. */
    job->outcome = CLI_LEFT_ALONE;
    return was_replaced(job->file);
}

/* Each of the two below fills in the change and the outcome, or returns why it cannot. */
static char *read_found_file(cli_job *job, cli_change *change) {
    const cli_known *known = job->known;
    g_autoptr(GBytes) bytes = NULL;
    char *reason = cli_read_file(job->file->path, &bytes);

    if (reason)
        return reason;
    cli_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), change->sha256);

    bool is_unchanged = known && cli_same_version(&known->row.file, job->file);
    bool has_same_bytes = known && known->row.has_sha256
                              ? memcmp(known->row.sha256, change->sha256, CLI_SHA256_BYTES) == 0
                              : is_unchanged;

    if (known && !has_same_bytes && would_mix_up(job))
        return NULL;
    change->parts = CLI_STATUS | CLI_PROBLEM;
    if (!known)
        change->parts |= CLI_NEW_ROW | CLI_PATH;
    if (!has_same_bytes)
        change->parts |= CLI_PICTURE;
    if (!has_same_bytes || !known->is_complete)
        change->parts |= CLI_DETAILS;
    if (job->stores && !(has_same_bytes && known->is_stored)) {
        change->parts |= CLI_DATA;
        change->data = g_bytes_ref(bytes);
    }
    job->outcome = !known                                                 ? CLI_ADDED
                   : is_unchanged && !known->has_problem && !change->data ? CLI_COMPLETED
                                                                          : CLI_UPDATED;
    return change->parts & CLI_DETAILS ? describe(bytes, change) : NULL;
}

static char *complete_row(ingestion *self, cli_job *job, cli_change *change) {
    const cli_row *row = &job->known->row;
    g_autoptr(GBytes) bytes = NULL;

    if (cli_look_for(&row->file) == CLI_FILE_SAME)
        g_free(cli_read_file(row->file.path, &bytes));
    if (!bytes && job->known->is_stored) {
        g_mutex_lock(&self->connection_lock);

        g_autoptr(PGresult) stored = CLI_TRY(
            self->connection, "SELECT data FROM {table} WHERE id = $1", cli_integer(row->id));

        g_mutex_unlock(&self->connection_lock);
        bytes = PQntuples(stored) > 0 ? cli_get_bytes(stored, 0, 0) : NULL;
    }
    if (!bytes)
        return g_strdup("its bytes are not to be had");
    cli_sha256(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes), change->sha256);
    change->parts = CLI_DETAILS;
    job->outcome = CLI_COMPLETED;
    return describe(bytes, change);
}

static void run_job(size_t number, void *context) {
    ingestion *self = context;
    cli_job *job = &self->jobs[number];

    if (!job->known && !cli_is_meant_as_image(job->file->path)) {
        job->outcome = CLI_NO_IMAGE;
        return;
    }

    pending *item = g_new(pending, 1);
    cli_change *change = &item->change;

    *item = (pending){{.id = job->known ? job->known->row.id : 0,
                       .file = job->file ? job->file : &job->known->row.file},
                      job};
    change->problem = job->file ? read_found_file(job, change) : complete_row(self, job, change);
    if (change->problem) {
        job->outcome = job->file ? CLI_FAULTY : CLI_LEFT_ALONE;
        if (job->file)
            cli_note_path(job->file->path, change->problem);
        /* All else stays: stored bytes may be the only good copy. */
        change->parts = job->file && job->known ? CLI_PROBLEM : 0;
        g_clear_pointer(&change->data, g_bytes_unref);
    }
    if (change->parts)
        submit(self, item);
    else
        free_pending(item);
}

void cli_ingest(cli_connection *connection, cli_job *jobs, size_t count) {
    ingestion self = {.jobs = jobs, .connection = connection};

    g_mutex_init(&self.connection_lock);
    g_mutex_init(&self.batch_lock);
    take_batch(&self);
    cli_run_parallel("loading", count, run_job, &self);
    send_batch(&self, self.batch);
    g_mutex_clear(&self.connection_lock);
    g_mutex_clear(&self.batch_lock);
}
