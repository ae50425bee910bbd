/* Connects as psql does. */
#include "cli/db/connection.h"

#include <unistd.h>

#include "cli/base/parallel.h"

static struct {
    const char *host, *port, *user, *database; /* NULL leaves it to libpq */
    enum { PROMPT_IF_NEEDED, PROMPT_NEVER, PROMPT_ALWAYS } prompt;
    const char *table;
} options = {.table = "images"};

static void never_prompt(G_GNUC_UNUSED const char *value) {
    options.prompt = PROMPT_NEVER;
}

static void always_prompt(G_GNUC_UNUSED const char *value) {
    options.prompt = PROMPT_ALWAYS;
}

const cli_option cli_connection_options[] = {
    {"table", 't', "NAME", "table to use (default: images)", .text = &options.table},
    {"jobs", 'j', "N", "files to work on at once (default: up to one per core)",
     .parse = cli_parse_jobs},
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

static PGconn *open_server(const char *password) {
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

static void ignore_notice(G_GNUC_UNUSED void *context, G_GNUC_UNUSED const char *message) {
}

cli_connection *cli_connect(void) {
    PGconn *server = open_server(options.prompt == PROMPT_ALWAYS ? getpass("Password: ") : NULL);

    if (PQstatus(server) != CONNECTION_OK && PQconnectionNeedsPassword(server) &&
        options.prompt == PROMPT_IF_NEEDED) {
        PQfinish(server);
        server = open_server(getpass("Password: "));
    }
    if (PQstatus(server) != CONNECTION_OK)
        cli_fail(CLI_NO_CONNECTION, "%s", PQerrorMessage(server));

    cli_connection *connection = g_new0(cli_connection, 1);

    connection->server = server;
    connection->names = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    /* Such as that a name was cut, or that the extension exists. */
    PQsetNoticeProcessor(server, ignore_notice, NULL);
    return connection;
}

void cli_disconnect(cli_connection *connection) {
    PQfinish(connection->server);
    g_hash_table_unref(connection->names);
    g_free(connection->search_path);
    g_free(connection->table);
    g_free(connection);
}
