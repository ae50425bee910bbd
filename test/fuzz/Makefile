# libFuzzer targets, under ASan and UBSan: each test/fuzz/fuzz_NAME.c is one program. If there is a
# test/fuzz/seed_NAME.py, it writes the first inputs into the folder that it is given, and
# test/fuzz/NAME.dict is a dictionary. From the top of the tree:
#
#   make -f test/fuzz/Makefile [TARGETS=fuzz_name] [SECONDS=600] check
#
# The corpus, the log and any input that failed are left in build/fuzz.

CC = clang
BUILD := build/fuzz
SANITIZERS = -fsanitize=address,undefined -fno-sanitize-recover=all
CFLAGS = -O1 -g $(SANITIZERS) -fsanitize=fuzzer-no-link
PYTHON = /usr/bin/python3
SECONDS = 10

.DEFAULT_GOAL = all
include mk/core.mk

# Tracing each comparison of the loops over pixels would slow them tenfold and guide nothing.
# With the flags of the unit tests, a compiler cache has these objects already.
$(filter-out $(BUILD)/core/%,$(CORE_OBJECTS)): CFLAGS = -O2 -g $(SANITIZERS)

TARGETS = $(sort $(basename $(notdir $(wildcard test/fuzz/fuzz_*.c))))
PROGRAMS = $(TARGETS:%=$(BUILD)/%)

all: $(PROGRAMS)

check: $(TARGETS:fuzz_%=run_%)

$(PROGRAMS): $(BUILD)/%: $(BUILD)/core/test/fuzz/%.o $(BUILD)/librbir.a
	$(CC) $(SANITIZERS) -fsanitize=fuzzer $(LDFLAGS) $^ $(CORE_LIBS) -o $@

run_%: $(BUILD)/fuzz_%
	@mkdir -p $(BUILD)/$*-corpus
	@$(if $(wildcard test/fuzz/seed_$*.py),PYTHONPATH=test/sql $(PYTHON) test/fuzz/seed_$*.py $(BUILD)/$*-corpus)
	@$< -max_total_time=$(SECONDS) -timeout=60 -rss_limit_mb=4096 -artifact_prefix=$(BUILD)/$*- \
		$(addprefix -dict=,$(wildcard test/fuzz/$*.dict)) $(BUILD)/$*-corpus 2>$(BUILD)/$*.log || \
		{ tail -n 60 $(BUILD)/$*.log; echo "not ok 1 fuzz_$*"; exit 1; }
	@echo "ok 1 fuzz_$*: $$(tail -n 1 $(BUILD)/$*.log)"

.PHONY: all check
-include $(wildcard $(BUILD)/core/test/fuzz/*.d)
