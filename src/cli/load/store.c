/*
 * Sends changes in binary. Many rows go as one array for each column, which is planned as fast as
 * one row is. One row goes as plain values, which spares the server copies of a large file.
 */
#include "cli/load/store.h"

#include "cli/base/path.h"
#include "cli/db/extension.h"

/* PostgreSQL counts from the year 2000. */
#define EPOCH_MICROSECONDS (INT64_C(946684800) * G_USEC_PER_SEC)

typedef enum field {
    ID,
    PATH,
    PATH_BYTES,
    FILE_SIZE,
    MODIFIED,
    CHANGED,
    HOST,
    DEVICE,
    INODE,
    WIDTH,
    HEIGHT,
    SIG,
    COPY_SIG,
    THUMBNAIL,
    SHA256,
    FORMAT,
    HAS_EXIF,
    TAKEN,
    MOSAIC,
    REGIONS,
    SUBJECT_COLORS,
    VERSION,
    DATA,
    PROBLEM,
    FIELDS
} field;

static const struct {
    const char *column, *type;
    cli_parts part;
} fields[FIELDS] = {
    [ID] = {"id", "int8", 0},
    [PATH] = {"path", "text", CLI_PATH},
    [PATH_BYTES] = {"path_bytes", "bytea", CLI_PATH},
    [FILE_SIZE] = {"file_size", "int8", CLI_STATUS},
    [MODIFIED] = {"modified_at", "timestamptz", CLI_STATUS},
    [CHANGED] = {"changed_at", "timestamptz", CLI_STATUS},
    [HOST] = {"{file_host}", "text", CLI_STATUS},
    [DEVICE] = {"{file_device}", "int8", CLI_STATUS},
    [INODE] = {"{file_inode}", "int8", CLI_STATUS},
    [WIDTH] = {"width", "int8", CLI_PICTURE},
    [HEIGHT] = {"height", "int8", CLI_PICTURE},
    [SIG] = {"sig", "bitsignature", CLI_PICTURE},
    [COPY_SIG] = {"copy_sig", "bitsignature", CLI_PICTURE},
    [THUMBNAIL] = {"thumbnail", "bytea", CLI_PICTURE},
    [SHA256] = {"{file_sha256}", "bytea", CLI_DETAILS},
    [FORMAT] = {"{format}", "text", CLI_DETAILS},
    [HAS_EXIF] = {"{has_exif}", "bool", CLI_DETAILS},
    [TAKEN] = {"{taken_at}", "timestamp", CLI_DETAILS},
    [MOSAIC] = {"{mosaic}", "bytea", CLI_DETAILS},
    [REGIONS] = {"{regions}", "regionset", CLI_DETAILS},
    [SUBJECT_COLORS] = {"{subject_colors}", "bitsignature", CLI_DETAILS},
    [VERSION] = {"{rbir_version}", "text", CLI_DETAILS},
    [DATA] = {"data", "bytea", CLI_DATA},
    [PROBLEM] = {"{problem}", "text", CLI_PROBLEM},
};

/* Memory that values point into until the statement has run. */
typedef struct encoder {
    GStringChunk *memory;
    bool only_ascii;
} encoder;

static cli_value integer(encoder *self, gint64 number) {
    number = GINT64_TO_BE(number);
    return cli_binary(g_string_chunk_insert_len(self->memory, (char *)&number, sizeof number),
                      sizeof number);
}

static cli_value instant(encoder *self, gint64 microseconds) {
    return integer(self, microseconds - EPOCH_MICROSECONDS);
}

static cli_value text(encoder *self, const char *bytes) {
    if (!bytes)
        return (cli_value){0};

    g_autofree char *valid = cli_path_as_text(bytes, self->only_ascii);

    return cli_binary(g_string_chunk_insert(self->memory, valid), strlen(valid));
}

static void encode(encoder *self, const cli_change *change, cli_value values[FIELDS]) {
    const cli_file *file = change->file;
    const cli_description *description = &change->description;

    values[ID] = integer(self, change->id);
    values[PATH] = text(self, file->path);
    values[PATH_BYTES] = cli_binary(file->path, strlen(file->path));
    values[FILE_SIZE] = integer(self, file->size);
    values[MODIFIED] = instant(self, file->modified);
    values[CHANGED] = instant(self, file->changed);
    values[HOST] = text(self, g_get_host_name());
    values[DEVICE] = integer(self, file->device);
    values[INODE] = integer(self, file->inode);
    values[WIDTH] = integer(self, description->width);
    values[HEIGHT] = integer(self, description->height);
    values[SIG] = cli_bytes(description->sig);
    values[COPY_SIG] = cli_bytes(description->copy_sig);
    values[THUMBNAIL] = cli_bytes(description->thumbnail);
    values[SHA256] = cli_binary(change->sha256, sizeof change->sha256);
    values[FORMAT] = text(self, change->format);
    values[HAS_EXIF] = cli_binary(&change->has_exif, 1);
    values[TAKEN] = change->taken ? instant(self, change->taken) : (cli_value){0};
    values[MOSAIC] = cli_bytes(description->mosaic);
    values[REGIONS] = cli_bytes(description->regions);
    values[SUBJECT_COLORS] = cli_bytes(description->subject_colors);
    values[VERSION] = text(self, RBIR_VERSION);
    values[DATA] = cli_bytes(change->data);
    values[PROBLEM] = text(self, change->problem);
}

static bool is_sent(field which, unsigned parts) {
    return which == ID ? !(parts & CLI_NEW_ROW) : parts & fields[which].part;
}

static void add_to_list(GString *list, const char *item) {
    g_string_append_printf(list, "%s%s", list->len > 0 ? ", " : "", item);
}

static char *statement_for(unsigned parts, bool as_arrays) {
    g_autoptr(GString) columns = g_string_new(NULL), parameters = g_string_new(NULL);
    g_autoptr(GString) assignments = g_string_new(NULL);
    int number = 0;

    for (field which = 0; which < FIELDS; which++) {
        const char *column = fields[which].column;

        if (!is_sent(which, parts))
            continue;

        g_autofree char *parameter =
            g_strdup_printf("$%d::%s%s", ++number, fields[which].type, as_arrays ? "[]" : "");
        g_autofree char *assignment = g_strdup_printf("%s = excluded.%s", column, column);

        add_to_list(columns, column);
        add_to_list(parameters, parameter);
        if (which != ID)
            add_to_list(assignments, assignment);
    }

    g_autofree char *rows =
        g_strdup_printf(as_arrays ? "unnest(%s)" : "(SELECT %s)", parameters->str);

    if (parts & CLI_NEW_ROW)
        return g_strdup_printf("INSERT INTO {table} (%s) SELECT * FROM %s new"
                               " ON CONFLICT (sha256(path_bytes)) DO UPDATE SET %s",
                               columns->str, rows, assignments->str);
    return g_strdup_printf("UPDATE {table} t SET %s FROM %s excluded (%s) WHERE t.id = excluded.id",
                           assignments->str, rows, columns->str);
}

static Oid type_of(cli_connection *connection, field which) {
    static Oid types[FIELDS];

    for (field other = 0; other < FIELDS && !types[which]; other++)
        if (g_str_equal(fields[other].type, fields[which].type))
            types[which] = types[other];
    if (!types[which])
        types[which] = cli_type_named(connection, fields[which].type);
    return types[which];
}

PGresult *cli_try_changes(cli_connection *connection, const cli_change *const *changes,
                          size_t count) {
    g_autoptr(GStringChunk) memory = g_string_chunk_new(1 << 14);
    /* Other encodings may lack a path's characters. */
    encoder self = {memory,
                    g_strcmp0(PQparameterStatus(connection->server, "server_encoding"), "UTF8")};
    g_autofree cli_value *rows = g_new(cli_value, count * FIELDS);
    g_autoptr(GPtrArray) arrays = g_ptr_array_new_with_free_func((GDestroyNotify)g_bytes_unref);
    g_autofree char *sql = statement_for(changes[0]->parts, count > 1);
    cli_value parameters[FIELDS];
    size_t sent = 0;

    for (size_t i = 0; i < count; i++)
        encode(&self, changes[i], &rows[i * FIELDS]);
    for (field which = 0; which < FIELDS; which++) {
        if (!is_sent(which, changes[0]->parts))
            continue;
        if (count > 1)
            g_ptr_array_add(arrays,
                            cli_array_of(type_of(connection, which), &rows[which], count, FIELDS));
        parameters[sent] = count > 1 ? cli_bytes(arrays->pdata[sent]) : rows[which];
        sent++;
    }
    return cli_try_statement(connection, sql, parameters, sent);
}
