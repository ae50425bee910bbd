/* Spreads numbered tasks over threads. */
#ifndef RBIR_CLI_BASE_PARALLEL_H
#define RBIR_CLI_BASE_PARALLEL_H

#include <stddef.h>

/* The number of threads: --jobs, or one for each core if the memory allows. */
int cli_jobs(void);
void cli_parse_jobs(const char *text);

/*
 * Starts each number below the count, in ascending order, and returns when all have ended. With a
 * label, there is a progress bar.
 */
void cli_run_parallel(const char *label, size_t count, void (*run)(size_t number, void *context),
                      void *context);

/* Memory of the calling thread, aligned to 64, whose content lasts until the next call. */
void *cli_workspace(size_t bytes);

#endif
