/*
 * The client computes values with its own copy of the extension's code, so it stores them only in a
 * database of its own version. Searching needs less, since a released scheme never changes.
 */
#include "cli/db/extension.h"

void cli_begin_creating(cli_connection *connection) {
    cli_begin(connection);
    /* The number spells "rbir". */
    CLI_RUN(connection, "SELECT pg_advisory_xact_lock(1919052146)");
}

/* Returns no row, or the version and a search path that starts with the extension's schema. */
static PGresult *find_extension(cli_connection *connection) {
    return CLI_QUERY(connection, "SELECT extversion, concat_ws(', ', extnamespace::regnamespace,"
                                 " nullif(current_setting('search_path'), ''))"
                                 " FROM pg_extension WHERE extname = 'rbir'");
}

static void install(cli_connection *connection) {
    cli_begin_creating(connection);

    g_autoptr(PGresult) found = find_extension(connection);
    const char *version = PQntuples(found) > 0 ? PQgetvalue(found, 0, 0) : NULL;

    if (!version) {
        g_autoptr(PGresult) result = CLI_TRY(connection, "CREATE EXTENSION rbir");

        if (cli_failed_with(result, "42501"))
            cli_fail(CLI_FAILED,
                     "database \"%s\" does not have the extension\n"
                     "Have a superuser run CREATE EXTENSION rbir there.",
                     PQdb(connection->server));
        cli_require(result);
    } else if (strverscmp(version, RBIR_VERSION) < 0) {
        g_autoptr(PGresult) result =
            CLI_TRY(connection, "ALTER EXTENSION rbir UPDATE TO '" RBIR_VERSION "'");

        if (!cli_succeeded(result))
            cli_fail(CLI_FAILED,
                     "the database has version %s of the extension, and this client is "
                     "version " RBIR_VERSION
                     ": %s\nInstall that version on the server, and have a superuser "
                     "run ALTER EXTENSION rbir UPDATE.",
                     version, cli_error_of(result));
        cli_note("updated the extension from version %s to " RBIR_VERSION, version);
    }
    cli_end(connection);
}

static bool is_of_this_version(const PGresult *found) {
    return PQntuples(found) > 0 && g_str_equal(PQgetvalue(found, 0, 0), RBIR_VERSION);
}

void cli_open_extension(cli_connection *connection, bool for_loading) {
    g_autoptr(PGresult) found = find_extension(connection);

    if (for_loading && !is_of_this_version(found)) {
        install(connection);
        PQclear(found);
        found = find_extension(connection);
    }
    if (PQntuples(found) == 0)
        cli_fail(CLI_FAILED, "database \"%s\" does not have the extension",
                 PQdb(connection->server));
    if (!is_of_this_version(found)) {
        g_autofree char *message = g_strdup_printf("the database has version %s of the extension, "
                                                   "and this client is version " RBIR_VERSION,
                                                   PQgetvalue(found, 0, 0));

        if (for_loading)
            cli_fail(CLI_FAILED, "%s\nLoad with a client of the extension's version.", message);
        cli_note("%s", message);
    }
    connection->search_path = g_strdup(PQgetvalue(found, 0, 1));
}

Oid cli_type_named(cli_connection *connection, const char *name) {
    g_autoptr(PGresult) result = CLI_QUERY(connection, "SELECT $1::regtype::oid", cli_text(name));

    return (Oid)cli_get_integer(result, 0, 0);
}
