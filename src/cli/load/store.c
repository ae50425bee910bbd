/*
 * Sends images. A statement is a transaction, and a path has at most one row, so a load may stop
 * anywhere. Statements lock paths in ascending order, so two loads cannot deadlock.
 */
#include "cli/load/batch.h"

#include "cli/base/path.h"
#include "cli/db/table.h"

#define BATCH_BYTES (1 << 20)

static const char *const value_types[] = {"text",   "bytea", "bigint",  "bigint",
                                          "bigint", "bytea", "boolean", "bytea"};
#define FILE_VALUES G_N_ELEMENTS(value_types)

/* The thumbnail comes first, since the other functions then reuse its decoding. */
static const char before_values[] =
    "INSERT INTO {table} (path, path_bytes, file_size, modified_at, changed_at,"
    " width, height, sig, copy_sig, thumbnail, data)"
    " SELECT path, path_bytes, file_size, to_timestamp(0) + modified * interval '1 microsecond',"
    " to_timestamp(0) + changed * interval '1 microsecond', (info).width, (info).height,"
    " sig, copy_sig, thumbnail, CASE WHEN store THEN coalesce(original, image) END"
    " FROM (SELECT *, image_thumbnail(image, " CLI_THUMBNAIL_SIZE ") AS thumbnail,"
    "  image_info(image) AS info, extract_signature(image) AS sig,"
    "  extract_signature(image, 'copy') AS copy_sig FROM (VALUES ";
static const char after_values[] =
    ") file (path, path_bytes, file_size, modified, changed, image, store, original)"
    " OFFSET 0) computed";
static const char on_conflict[] =
    " ON CONFLICT (sha256(path_bytes)) DO UPDATE SET file_size = excluded.file_size,"
    " modified_at = excluded.modified_at, changed_at = excluded.changed_at,"
    " width = excluded.width, height = excluded.height, sig = excluded.sig,"
    " copy_sig = excluded.copy_sig, thumbnail = excluded.thumbnail, data = excluded.data";

static char *statement_for(size_t files, bool may_replace) {
    GString *sql = g_string_new(before_values);

    for (size_t i = 0; i < files * FILE_VALUES; i++) {
        const char *separator = i == 0 ? "(" : i % FILE_VALUES == 0 ? "), (" : ", ";

        g_string_append_printf(sql, "%s$%zu::%s", separator, i + 1, value_types[i % FILE_VALUES]);
    }
    g_string_append_printf(sql, ")%s%s", after_values, may_replace ? on_conflict : "");
    return g_string_free(sql, false);
}

/* The file's own bytes, where they are to be stored and are not what the server reads. */
static GBytes *separate_original(const cli_upload *upload) {
    return upload->store && upload->image.converted ? upload->image.original : NULL;
}

static PGresult *insert(cli_connection *connection, cli_upload *const *uploads, size_t count,
                        bool may_replace) {
    /* Other encodings may lack a path's characters. */
    bool only_ascii = g_strcmp0(PQparameterStatus(connection->server, "server_encoding"), "UTF8");
    g_autoptr(GPtrArray) texts = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *sql = statement_for(count, may_replace);
    cli_value values[CLI_BATCH_FILES * FILE_VALUES];

    for (size_t i = 0; i < count; i++) {
        const cli_file *file = uploads[i]->file;

        g_ptr_array_add(texts, cli_path_as_text(file->path, only_ascii));

        cli_value row[FILE_VALUES] = {
            cli_text(texts->pdata[i]),      cli_binary(file->path, strlen(file->path)),
            cli_integer(file->size),        cli_integer(file->modified),
            cli_integer(file->changed),     cli_bytes(cli_readable_bytes(&uploads[i]->image)),
            cli_integer(uploads[i]->store), cli_bytes(separate_original(uploads[i]))};

        memcpy(&values[i * FILE_VALUES], row, sizeof row);
    }
    return cli_try_statement(connection, sql, values, count * FILE_VALUES);
}

static void blame(cli_upload *upload, char *fault) {
    upload->fault = fault;
    cli_note_path(upload->file->path, fault);
}

static void send_alone(cli_connection *connection, cli_upload *upload) {
    g_autoptr(PGresult) result = insert(connection, &upload, 1, true);

    if (cli_image_was_at_fault(result))
        blame(upload, g_strdup(cli_error_of(result)));
    else if (!cli_succeeded(result))
        cli_fail_path(CLI_FAILED, upload->file->path, cli_error_of(result));
}

void cli_send_batch(cli_connection *connection, cli_batch *batch) {
    bool has_rows = false;

    for (size_t i = 0; i < batch->count; i++)
        has_rows |= batch->uploads[i]->has_row;

    g_autoptr(PGresult) together =
        batch->count > 1 ? insert(connection, batch->uploads, batch->count, has_rows) : NULL;

    for (size_t i = 0; i < batch->count; i++) {
        /* One of them may be unreadable, or another load may have got to one first. */
        if (!cli_succeeded(together))
            send_alone(connection, batch->uploads[i]);
        cli_clear_image_file(&batch->uploads[i]->image);
    }
    *batch = (cli_batch){0};
}

void cli_add_to_batch(cli_connection *connection, cli_batch *batch, cli_upload *upload) {
    char *fault = cli_read_image_file(upload->file->path, &upload->image);
    size_t bytes = fault ? 0 : g_bytes_get_size(cli_readable_bytes(&upload->image));

    if (separate_original(upload))
        bytes += g_bytes_get_size(upload->image.original);
    if (fault || bytes > CLI_MOST_IMAGE_BYTES) {
        blame(upload, fault ? fault : g_strdup("image is over the limit of 1 GB once converted"));
        cli_clear_image_file(&upload->image);
        return;
    }
    batch->uploads[batch->count++] = upload;
    batch->bytes += bytes;
    if (batch->count == CLI_BATCH_FILES || batch->bytes >= BATCH_BYTES)
        cli_send_batch(connection, batch);
}
