/* Connects as psql does, and runs prepared statements. */
#include "cli/db/database.h"

#include <unistd.h>

/*
 * A plan made for one parameter would decode the image while planning. Under a stricter isolation
 * level, two loads of one file would fail rather than wait.
 */
static const char settings[] = "SET client_min_messages = error; SET jit = off;"
                               "SET plan_cache_mode = force_generic_plan;"
                               "SET default_transaction_isolation = 'read committed';"
                               "SET extra_float_digits = 1; SET bytea_output = hex";

/* Leaves most of a server's 100 connections to others. */
#define MOST_DEFAULT_JOBS 16

static struct {
    const char *host, *port, *user, *database; /* NULL leaves it to libpq */
    enum { PROMPT_IF_NEEDED, PROMPT_NEVER, PROMPT_ALWAYS } prompt;
    const char *table;
    int jobs;
} options = {.table = "images"};

/* Later connections take it from the first. */
static char *password;

static void parse_jobs(const char *text) {
    options.jobs = cli_parse_integer("--jobs", text, 1, 1000);
}

static void never_prompt(G_GNUC_UNUSED const char *value) {
    options.prompt = PROMPT_NEVER;
}

static void always_prompt(G_GNUC_UNUSED const char *value) {
    options.prompt = PROMPT_ALWAYS;
}

const cli_option cli_database_options[] = {
    {"table", 't', "NAME", "table to use (default: images)", .text = &options.table},
    {"jobs", 'j', "N", "files to work on at once (default: one per core)", .parse = parse_jobs},
    {"dbname", 'd', "DBNAME", "database name, connection string or URI", .text = &options.database},
    {"host", 'h', "HOSTNAME", "server host or socket directory", .text = &options.host},
    {"port", 'p', "PORT", "server port", .text = &options.port},
    {"username", 'U', "USERNAME", "user name", .text = &options.user},
    {"no-password", 'w', NULL, "never prompt for a password", .parse = never_prompt},
    {"password", 'W', NULL, "always prompt for a password", .parse = always_prompt},
    {0},
};

const char *cli_table_option(void) {
    return options.table;
}

int cli_jobs_option(void) {
    return options.jobs ? options.jobs : MIN((int)g_get_num_processors(), MOST_DEFAULT_JOBS);
}

static PGconn *open_server(void) {
    /* A connection string overrides what stands before dbname, but not what follows it. */
    const char *keywords[] = {"host",
                              "port",
                              "user",
                              "password",
                              "fallback_application_name",
                              "dbname",
                              "client_encoding",
                              NULL};
    const char *values[] = {options.host, options.port,     options.user, password,
                            "rbir",       options.database, "UTF8",       NULL};

    return PQconnectdbParams(keywords, values, true);
}

static cli_connection *start_session(PGconn *server) {
    cli_connection *connection = g_new0(cli_connection, 1);

    connection->server = server;
    connection->statements = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    PQclear(cli_require(PQexec(server, settings)));
    /* Ends an index build when the client is interrupted. Not every platform has the means. */
    PQclear(PQexec(server, "SET client_connection_check_interval = '1s'"));
    return connection;
}

cli_connection *cli_connect(void) {
    if (options.prompt == PROMPT_ALWAYS)
        password = g_strdup(getpass("Password: "));

    PGconn *server = open_server();

    if (PQstatus(server) != CONNECTION_OK && PQconnectionNeedsPassword(server) &&
        options.prompt == PROMPT_IF_NEEDED) {
        PQfinish(server);
        password = g_strdup(getpass("Password: "));
        server = open_server();
    }
    if (PQstatus(server) != CONNECTION_OK)
        cli_fail(CLI_NO_CONNECTION, "%s", PQerrorMessage(server));
    return start_session(server);
}

cli_connection *cli_connect_again(cli_connection *first) {
    PGconn *server = open_server();

    if (PQstatus(server) != CONNECTION_OK) {
        cli_note("going on with fewer jobs: %s", PQerrorMessage(server));
        PQfinish(server);
        return NULL;
    }

    cli_connection *connection = start_session(server);
    g_autoptr(PGresult) inherited = CLI_QUERY(
        first, "SELECT current_setting('search_path'), current_setting('synchronous_commit')");

    CLI_RUN(connection,
            "SELECT set_config('search_path', $1, false),"
            " set_config('synchronous_commit', $2, false)",
            cli_text(PQgetvalue(inherited, 0, 0)), cli_text(PQgetvalue(inherited, 0, 1)));
    connection->table = g_strdup(first->table);
    return connection;
}

void cli_disconnect(cli_connection *connection) {
    PQfinish(connection->server);
    g_hash_table_destroy(connection->statements);
    g_free(connection->table);
    g_free(connection);
}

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

static PGresult *require_connection(const cli_connection *connection, PGresult *result) {
    if (PQstatus(connection->server) != CONNECTION_OK)
        cli_fail(CLI_NO_CONNECTION, "lost the connection: %s", PQerrorMessage(connection->server));
    return result;
}

static const char *prepared_name(cli_connection *connection, const char *sql) {
    char *name = g_hash_table_lookup(connection->statements, sql);

    if (!name) {
        g_auto(GStrv) pieces = g_strsplit(sql, "{table}", 0);
        g_autofree char *whole = g_strjoinv(connection->table, pieces);

        name = g_strdup_printf("rbir_%u", g_hash_table_size(connection->statements));
        PQclear(cli_require(
            require_connection(connection, PQprepare(connection->server, name, whole, 0, NULL))));
        g_hash_table_insert(connection->statements, g_strdup(sql), name);
    }
    return name;
}

PGresult *cli_try_statement(cli_connection *connection, const char *sql, const cli_value *values,
                            size_t count) {
    g_autofree const char **bytes = g_new(const char *, count);
    g_autofree int *sizes = g_new(int, count);
    g_autofree int *formats = g_new(int, count);

    for (size_t i = 0; i < count; i++) {
        bytes[i] = values[i].digits[0] ? values[i].digits : values[i].bytes;
        sizes[i] = values[i].size;
        formats[i] = values[i].is_binary;
    }
    return require_connection(connection,
                              PQexecPrepared(connection->server, prepared_name(connection, sql),
                                             (int)count, bytes, sizes, formats, 0));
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

bool cli_image_was_at_fault(const PGresult *result) {
    /* Damaged, of another format, or over a limit. */
    return cli_failed_with(result, "22P03") || cli_failed_with(result, "0A000") ||
           cli_failed_with(result, "54000");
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
    size_t size;
    unsigned char *bytes =
        PQunescapeBytea((const unsigned char *)PQgetvalue(result, row, column), &size);

    if (!bytes)
        cli_fail(CLI_FAILED, "out of memory");
    return g_bytes_new_with_free_func(bytes, size, PQfreemem, bytes);
}
