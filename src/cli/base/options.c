/* Parses the command line, and prints the help. */
#include "cli/base/options.h"

#include <getopt.h>
#include <stdio.h>

/* What getopt_long returns for an option without a letter is this plus its place. */
#define FIRST_LONG_CODE 256

/* An option as it was typed. It cannot be applied until the command is known. */
typedef struct given_option {
    const char *name, *value;
} given_option;

static const cli_option about_options[] = {
    {"version", 'V', .help = "show the version"},
    {"help", '?', .help = "show this help"},
    {0},
};

int cli_parse_integer(const char *what, const char *text, int least, int most) {
    gint64 value;

    if (!g_ascii_string_to_signed(text, 10, least, most, &value, NULL))
        cli_fail(CLI_USAGE, "%s must be a whole number from %d to %d, not \"%s\"", what, least,
                 most, text);
    return (int)value;
}

static void print_options(const cli_option *options) {
    for (const cli_option *option = options; option->name; option++) {
        g_autofree char *form = g_strjoin("=", option->name, option->value, NULL);

        if (option->letter)
            printf("  -%c, --%-18s %s\n", option->letter, form, option->help);
        else
            printf("      --%-18s %s\n", form, option->help);
    }
}

static void print_help(const cli_program *program) {
    printf("%s\nUsage:\n", program->summary);
    for (const cli_command *const *command = program->commands; *command; command++)
        fputs((*command)->usage, stdout);
    for (const cli_command *const *command = program->commands; *command; command++) {
        printf("\nOptions for %s:\n", (*command)->name);
        print_options((*command)->options);
    }
    puts("\nOptions for every command:");
    print_options(program->options);
    print_options(about_options);
    printf("\n%s", program->epilogue);
}

static void declare(const cli_option *options, GArray *names, GString *letters) {
    for (const cli_option *option = options; option->name; option++) {
        struct option entry = {option->name, option->value ? required_argument : no_argument, NULL,
                               option->letter ? option->letter : FIRST_LONG_CODE + (int)names->len};
        guint place = 0;

        while (place < names->len &&
               !g_str_equal(g_array_index(names, struct option, place).name, option->name))
            place++;
        if (place < names->len)
            continue;
        g_array_append_val(names, entry);
        /* getopt_long reports -? as a mistake, whose optopt is '?'. */
        if (option->letter && option->letter != '?')
            g_string_append_printf(letters, option->value ? "%c:" : "%c", option->letter);
    }
}

static GArray *read_options(const cli_program *program, int argc, char **argv) {
    g_autoptr(GArray) names = g_array_new(true, true, sizeof(struct option));
    g_autoptr(GString) letters = g_string_new(":");
    GArray *given = g_array_new(false, false, sizeof(given_option));

    declare(about_options, names, letters);
    declare(program->options, names, letters);
    for (const cli_command *const *command = program->commands; *command; command++)
        declare((*command)->options, names, letters);
    for (;;) {
        const struct option *entry = (const struct option *)names->data;
        int place = -1, code = getopt_long(argc, argv, letters->str, entry, &place);

        if (code == -1)
            return given;
        if (code == ':')
            cli_fail(CLI_USAGE, "%s needs a value", argv[optind - 1]);
        if (code == '?' && place < 0 && optopt != '?') {
            if (optopt < FIRST_LONG_CODE && g_ascii_isalnum(optopt))
                cli_fail(CLI_USAGE, "invalid option -%c", optopt);
            cli_fail(CLI_USAGE, "invalid option %s", argv[optind - 1]);
        }
        if (code == '?' || code == 'V') {
            if (code == '?')
                print_help(program);
            else
                puts("rbir " RBIR_VERSION);
            exit(fflush(stdout) || ferror(stdout) ? CLI_FAILED : CLI_DONE);
        }
        while (entry->val != code)
            entry++;
        g_array_append_vals(given, &(given_option){entry->name, optarg}, 1);
    }
}

static const cli_command *find_command(const cli_program *program, const char *name) {
    g_autoptr(GString) choices = g_string_new(NULL);

    for (const cli_command *const *command = program->commands; *command; command++) {
        if (g_strcmp0((*command)->name, name) == 0)
            return *command;
        if (choices->len > 0)
            g_string_append(choices, command[1] ? ", " : " or ");
        g_string_append(choices, (*command)->name);
    }
    if (!name)
        cli_fail(CLI_USAGE, "give a command: %s", choices->str);
    cli_fail(CLI_USAGE, "unknown command \"%s\": give %s", name, choices->str);
}

static bool apply(const cli_option *options, const given_option *given) {
    const cli_option *option = options;

    while (option->name && !g_str_equal(option->name, given->name))
        option++;
    if (option->flag)
        *option->flag = true;
    if (option->text)
        *option->text = given->value;
    if (option->parse)
        option->parse(given->value);
    return option->name != NULL;
}

const cli_command *cli_parse_command_line(const cli_program *program, int argc, char **argv,
                                          char ***operands) {
    g_autoptr(GArray) all = read_options(program, argc, argv);
    const cli_command *command = find_command(program, argv[optind]);

    for (guint i = 0; i < all->len; i++) {
        const given_option *given = &g_array_index(all, given_option, i);

        if (!apply(program->options, given) && !apply(command->options, given))
            cli_fail(CLI_USAGE, "--%s is not an option of %s", given->name, command->name);
    }
    *operands = argv + optind + 1;
    command->check(*operands);
    return command;
}
