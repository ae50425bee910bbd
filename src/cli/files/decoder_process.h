/* Runs rbir-decode. */
#ifndef RBIR_CLI_FILES_DECODER_PROCESS_H
#define RBIR_CLI_FILES_DECODER_PROCESS_H

#include <glib.h>

/*
 * Gives a whole answer, as files/decoded.h lays it out. Or returns why not, for the caller to free.
 */
char *cli_run_decoder(const char *format, GBytes *file, GBytes **answer);

#endif
