/* Runs statements, each in one round trip together with its transaction and its settings. */
#include "cli/db/database.h"

/* Under a stricter isolation level, two loads of one file would fail rather than wait. */
static const char begin[] = "BEGIN ISOLATION LEVEL READ COMMITTED";

static const char settings[] = "SELECT pg_catalog.set_config('search_path',"
                               "  coalesce($1, pg_catalog.current_setting('search_path')), true),"
                               " pg_catalog.set_config('jit', 'off', true),"
                               " pg_catalog.set_config('extra_float_digits', '1', true),"
                               " pg_catalog.set_config('bytea_output', 'hex', true)";

cli_value cli_text(const char *text) {
    return (cli_value){.bytes = text};
}

cli_value cli_integer(gint64 number) {
    cli_value value = {0};

    snprintf(value.digits, sizeof value.digits, "%" G_GINT64_FORMAT, number);
    return value;
}

cli_value cli_binary(const void *bytes, size_t size) {
    return (cli_value){.bytes = size > 0 ? bytes : "", .size = (int)size, .is_binary = true};
}

cli_value cli_bytes(GBytes *bytes) {
    return bytes ? cli_binary(g_bytes_get_data(bytes, NULL), g_bytes_get_size(bytes))
                 : (cli_value){0};
}

static void append_integer(GByteArray *array, guint32 number) {
    number = GUINT32_TO_BE(number);
    g_byte_array_append(array, (const guint8 *)&number, sizeof number);
}

GBytes *cli_array_of(Oid type, const cli_value *values, size_t count, size_t stride) {
    GByteArray *array = g_byte_array_new();
    /* One dimension, perhaps with NULLs, whose first index is 1. */
    const guint32 header[] = {1, 1, type, count, 1};

    for (size_t i = 0; i < G_N_ELEMENTS(header); i++)
        append_integer(array, header[i]);
    for (size_t i = 0; i < count; i++) {
        const cli_value *value = &values[i * stride];

        append_integer(array, value->bytes ? (guint32)value->size : G_MAXUINT32);
        if (value->bytes)
            g_byte_array_append(array, (const guint8 *)value->bytes, value->size);
    }
    return g_byte_array_free_to_bytes(array);
}

char *cli_with_names(const cli_connection *connection, const char *sql) {
    GString *whole = g_string_new(NULL);

    while (*sql) {
        const char *end = *sql == '{' ? strchr(sql, '}') : NULL;
        g_autofree char *name = end ? g_strndup(sql + 1, end - sql - 1) : NULL;
        const char *meaning = name ? g_hash_table_lookup(connection->names, name) : NULL;

        if (meaning) {
            g_string_append(whole, meaning);
            sql = end + 1;
        } else {
            g_string_append_c(whole, *sql++);
        }
    }
    return g_string_free(whole, false);
}

static void require_connection(PGconn *server, bool is_working) {
    if (!is_working || PQstatus(server) != CONNECTION_OK)
        cli_fail(CLI_NO_CONNECTION, "lost the connection: %s", PQerrorMessage(server));
}

typedef struct statement {
    const char *sql;
    const cli_value *values;
    size_t count;
    bool wants_binary;
} statement;

static void send_statement(PGconn *server, statement sent) {
    const cli_value *values = sent.values;
    size_t count = sent.count;
    g_autofree const char **bytes = g_new(const char *, count);
    g_autofree int *sizes = g_new(int, count);
    g_autofree int *formats = g_new(int, count);

    for (size_t i = 0; i < count; i++) {
        bytes[i] = values[i].digits[0] ? values[i].digits : values[i].bytes;
        sizes[i] = values[i].size;
        formats[i] = values[i].is_binary;
    }
    if (!PQsendQueryParams(server, sent.sql, (int)count, NULL, bytes, sizes, formats,
                           sent.wants_binary))
        cli_fail(PQstatus(server) == CONNECTION_OK ? CLI_FAILED : CLI_NO_CONNECTION, "%s%s",
                 PQstatus(server) == CONNECTION_OK ? "" : "lost the connection: ",
                 PQerrorMessage(server));
}

/* Returns the first result that failed, or else the one at this place. */
static PGresult *receive_results(PGconn *server, int wanted) {
    PGresult *kept = NULL;

    require_connection(server, PQpipelineSync(server));
    for (int place = 0;;) {
        PGresult *result = PQgetResult(server);

        require_connection(server, true);
        if (!result)
            continue;
        if (PQresultStatus(result) == PGRES_PIPELINE_SYNC) {
            PQclear(result);
            return kept;
        }
        if ((place++ == wanted || !cli_succeeded(result)) && (!kept || cli_succeeded(kept))) {
            PQclear(kept);
            kept = result;
        } else {
            PQclear(result);
        }
    }
}

static PGresult *run(cli_connection *connection, bool begins, statement sent, bool commits) {
    PGconn *server = connection->server;

    require_connection(server, PQenterPipelineMode(server));
    if (begins) {
        send_statement(server, (statement){.sql = begin});
        send_statement(server, (statement){.sql = settings,
                                           .values = &(cli_value){.bytes = connection->search_path},
                                           .count = 1});
    }
    if (sent.sql)
        send_statement(server, sent);
    if (commits)
        send_statement(server, (statement){.sql = "COMMIT"});

    PGresult *result = receive_results(server, begins && sent.sql ? 2 : 0);

    require_connection(server, PQexitPipelineMode(server));
    return result;
}

void cli_begin(cli_connection *connection) {
    PQclear(cli_require(run(connection, true, (statement){0}, false)));
}

void cli_end(cli_connection *connection) {
    PQclear(cli_require(run(connection, false, (statement){0}, true)));
}

static PGresult *try_statement(cli_connection *connection, statement sent) {
    g_autofree char *whole = cli_with_names(connection, sent.sql);
    bool is_alone = PQtransactionStatus(connection->server) == PQTRANS_IDLE;

    sent.sql = whole;

    PGresult *result = run(connection, is_alone, sent, is_alone);

    if (is_alone && PQtransactionStatus(connection->server) != PQTRANS_IDLE)
        cli_end(connection);
    return result;
}

PGresult *cli_try_statement(cli_connection *connection, const char *sql, const cli_value *values,
                            size_t count) {
    return try_statement(connection, (statement){sql, values, count, false});
}

PGresult *cli_query_in_binary(cli_connection *connection, const char *sql, cli_value value) {
    return cli_require(try_statement(connection, (statement){sql, &value, 1, true}));
}

bool cli_succeeded(const PGresult *result) {
    return PQresultStatus(result) == PGRES_COMMAND_OK || PQresultStatus(result) == PGRES_TUPLES_OK;
}

bool cli_failed_with(const PGresult *result, const char *sqlstate) {
    return g_strcmp0(PQresultErrorField(result, PG_DIAG_SQLSTATE), sqlstate) == 0;
}

const char *cli_error_of(const PGresult *result) {
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);

    return message ? message : result ? PQresultErrorMessage(result) : "out of memory";
}

PGresult *cli_require(PGresult *result) {
    if (!cli_succeeded(result)) {
        const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);

        cli_fail(CLI_FAILED, "%s\n%s", cli_error_of(result), hint ? hint : "");
    }
    return result;
}

gint64 cli_get_integer(const PGresult *result, int row, int column) {
    return g_ascii_strtoll(PQgetvalue(result, row, column), NULL, 10);
}

double cli_get_double(const PGresult *result, int row, int column) {
    return g_ascii_strtod(PQgetvalue(result, row, column), NULL);
}

bool cli_get_boolean(const PGresult *result, int row, int column) {
    return PQgetvalue(result, row, column)[0] == 't';
}

GBytes *cli_get_bytes(const PGresult *result, int row, int column) {
    if (PQgetisnull(result, row, column))
        return NULL;

    size_t size;
    unsigned char *bytes =
        PQunescapeBytea((const unsigned char *)PQgetvalue(result, row, column), &size);

    if (!bytes)
        cli_fail(CLI_FAILED, "out of memory");
    return g_bytes_new_with_free_func(bytes, size, PQfreemem, bytes);
}
