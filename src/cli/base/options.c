/* Parses and checks the command line. */
#include "cli/options.h"

#include <getopt.h>
#include <math.h>
#include <stdio.h>

#define DEFAULT_LIMIT 10

/* Leaves most of a server's 100 connections to others. */
#define MOST_DEFAULT_JOBS 16

static const char help[] =
    "rbir loads photos into PostgreSQL and finds similar pictures, copies and colors.\n"
    "\n"
    "Usage:\n"
    "  rbir load [OPTION]... DIR...       add the new and changed images in these folders\n"
    "  rbir search [OPTION]... IMAGE      print distance and path, nearest first\n"
    "  rbir search [OPTION]... --color '#RRGGBB'\n"
    "  rbir duplicates [OPTION]...        print groups of copies; deletes nothing\n"
    "\n"
    "Options:\n"
    "  -t, --table=NAME         table to use (default: images)\n"
    "  -j, --jobs=N             connections for load and duplicates (default: one per core)\n"
    "  -V, --version            show the version\n"
    "  -?, --help               show this help\n"
    "\n"
    "Options for load:\n"
    "      --store              keep each file's bytes too, in the column data\n"
    "      --prune              delete the rows of files that are gone from these folders\n"
    "\n"
    "Options for search:\n"
    "      --copies             find only edited copies of the image\n"
    "      --color=#RRGGBB[:W]  search by color; repeat it for a mix, with weights\n"
    "      --region=X,Y,W,H     search by this part of the upright image, in pixels\n"
    "  -n, --limit=N            print at most N images (default: 10, or every copy)\n"
    "\n"
    "Options for search and duplicates:\n"
    "      --json               print JSON\n"
    "      --html=FILE          also write a page of thumbnails\n"
    "\n"
    "Connection options, as for psql; the PG* environment variables work too:\n"
    "  -d, --dbname=DBNAME      database name, connection string or URI\n"
    "  -h, --host=HOSTNAME      server host or socket directory\n"
    "  -p, --port=PORT          server port\n"
    "  -U, --username=USERNAME  user name\n"
    "  -w, --no-password        never prompt for a password\n"
    "  -W, --password           always prompt for a password\n"
    "\n"
    "Exit status: 0 done, 1 failed, 2 wrong usage, 3 a file was unreadable (load still\n"
    "loads the others), 4 no connection to the server.\n";

enum { STORE = 256, PRUNE, COPIES, COLOR, REGION, JSON, HTML, HELP };

static const struct option long_options[] = {
    {"table", required_argument, NULL, 't'},
    {"jobs", required_argument, NULL, 'j'},
    {"version", no_argument, NULL, 'V'},
    {"help", no_argument, NULL, HELP},
    {"store", no_argument, NULL, STORE},
    {"prune", no_argument, NULL, PRUNE},
    {"copies", no_argument, NULL, COPIES},
    {"color", required_argument, NULL, COLOR},
    {"region", required_argument, NULL, REGION},
    {"limit", required_argument, NULL, 'n'},
    {"json", no_argument, NULL, JSON},
    {"html", required_argument, NULL, HTML},
    {"dbname", required_argument, NULL, 'd'},
    {"host", required_argument, NULL, 'h'},
    {"port", required_argument, NULL, 'p'},
    {"username", required_argument, NULL, 'U'},
    {"no-password", no_argument, NULL, 'w'},
    {"password", no_argument, NULL, 'W'},
    {0},
};

static G_GNUC_NORETURN void print_and_exit(const char *text) {
    exit(fputs(text, stdout) < 0 || fflush(stdout) ? CLI_FAILED : CLI_DONE);
}

static int parse_integer(const char *what, const char *text, int least, int most) {
    gint64 value;

    if (!g_ascii_string_to_signed(text, 10, least, most, &value, NULL))
        cli_fail(CLI_USAGE, "%s must be a whole number from %d to %d, not \"%s\"", what, least,
                 most, text);
    return (int)value;
}

static cli_region parse_region(const char *text) {
    const int farthest = 1 << 28;
    g_auto(GStrv) parts = g_strsplit(text, ",", 0);

    if (g_strv_length(parts) != 4)
        cli_fail(CLI_USAGE, "--region takes X,Y,WIDTH,HEIGHT, as in 40,10,200,150");
    return (cli_region){parse_integer("X of --region", g_strstrip(parts[0]), -farthest, farthest),
                        parse_integer("Y of --region", g_strstrip(parts[1]), -farthest, farthest),
                        parse_integer("WIDTH of --region", g_strstrip(parts[2]), 1, farthest),
                        parse_integer("HEIGHT of --region", g_strstrip(parts[3]), 1, farthest)};
}

static void add_color(cli_options *options, const char *text) {
    cli_color color = {.weight = 1};
    /* An unquoted # starts a comment in the shell, so it may be left out. */
    const char *digits = text + (text[0] == '#');

    if (!g_regex_match_simple("^[[:xdigit:]]{6}(:[0-9]*\\.?[0-9]+)?\\z", digits, G_REGEX_RAW, 0))
        cli_fail(CLI_USAGE, "--color takes '#RRGGBB' or '#RRGGBB:WEIGHT', not \"%s\"", text);
    snprintf(color.code, sizeof color.code, "#%.6s", digits);
    if (digits[6])
        color.weight = g_ascii_strtod(digits + 7, NULL);
    if (color.weight == 0 || isinf(color.weight))
        cli_fail(CLI_USAGE, "the weight of a color must be above 0 and finite");
    if (!options->colors)
        options->colors = g_array_new(false, false, sizeof color);
    g_array_append_val(options->colors, color);
}

static void apply_option(cli_options *options, int option) {
    switch (option) {
    case 't':
        options->table = optarg;
        break;
    case 'j':
        options->jobs = parse_integer("--jobs", optarg, 1, 1000);
        break;
    case 'n':
        options->limit = parse_integer("--limit", optarg, 1, G_MAXINT);
        break;
    case 'd':
        options->database = optarg;
        break;
    case 'h':
        options->host = optarg;
        break;
    case 'p':
        options->port = optarg;
        break;
    case 'U':
        options->user = optarg;
        break;
    case 'w':
        options->prompt = CLI_PROMPT_NEVER;
        break;
    case 'W':
        options->prompt = CLI_PROMPT_ALWAYS;
        break;
    case STORE:
        options->store = true;
        break;
    case PRUNE:
        options->prune = true;
        break;
    case COPIES:
        options->copies = true;
        break;
    case COLOR:
        add_color(options, optarg);
        break;
    case REGION:
        options->region = parse_region(optarg);
        break;
    case JSON:
        options->json = true;
        break;
    case HTML:
        options->html = optarg;
        break;
    case 'V':
        print_and_exit("rbir " RBIR_VERSION "\n");
    default:
        print_and_exit(help);
    }
}

static cli_command parse_command(const char *name) {
    if (!name)
        cli_fail(CLI_USAGE, "give a command: load, search or duplicates");
    if (g_str_equal(name, "load"))
        return CLI_LOAD;
    if (g_str_equal(name, "search"))
        return CLI_SEARCH;
    if (g_str_equal(name, "duplicates"))
        return CLI_DUPLICATES;
    cli_fail(CLI_USAGE, "unknown command \"%s\": give load, search or duplicates", name);
}

static void check_options_suit_command(const cli_options *options, const char *command) {
    const struct {
        bool is_given;
        const char *name;
        unsigned commands;
    } limited[] = {
        {options->store, "--store", CLI_LOAD},
        {options->prune, "--prune", CLI_LOAD},
        {options->copies, "--copies", CLI_SEARCH},
        {options->colors != NULL, "--color", CLI_SEARCH},
        {options->region.width > 0, "--region", CLI_SEARCH},
        {options->limit > 0, "--limit", CLI_SEARCH},
        {options->json, "--json", CLI_SEARCH | CLI_DUPLICATES},
        {options->html != NULL, "--html", CLI_SEARCH | CLI_DUPLICATES},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(limited); i++)
        if (limited[i].is_given && !(limited[i].commands & options->command))
            cli_fail(CLI_USAGE, "%s is not an option of %s", limited[i].name, command);
    if (options->copies + (options->colors != NULL) + (options->region.width > 0) > 1)
        cli_fail(CLI_USAGE, "give only one of --copies, --color and --region");
}

static void check_operands(const cli_options *options) {
    guint count = g_strv_length(options->operands);

    if (options->command == CLI_LOAD && count == 0)
        cli_fail(CLI_USAGE, "load needs a folder");
    if (options->command == CLI_SEARCH && count != (options->colors ? 0 : 1))
        cli_fail(CLI_USAGE, "search needs either one image or --color");
    if (options->command == CLI_DUPLICATES && count > 0)
        cli_fail(CLI_USAGE,
                 "duplicates takes no folder: it looks at all that \"rbir load\" loaded");
}

cli_options cli_parse_options(int argc, char **argv) {
    cli_options options = {.table = "images",
                           .jobs = MIN((int)g_get_num_processors(), MOST_DEFAULT_JOBS)};
    int option;

    while ((option = getopt_long(argc, argv, ":t:j:Vn:d:h:p:U:wW", long_options, NULL)) != -1) {
        if (option == ':')
            cli_fail(CLI_USAGE, "%s needs a value", argv[optind - 1]);
        if (option == '?' && g_ascii_isalnum(optopt) && optopt < STORE)
            cli_fail(CLI_USAGE, "invalid option -%c", optopt);
        if (option == '?' && optopt != '?')
            cli_fail(CLI_USAGE, "invalid option %s", argv[optind - 1]);
        apply_option(&options, option);
    }
    options.command = parse_command(argv[optind]);
    options.operands = argv + optind + 1;
    check_options_suit_command(&options, argv[optind]);
    check_operands(&options);
    if (options.limit == 0)
        options.limit = options.copies ? G_MAXINT : DEFAULT_LIMIT;
    return options;
}
