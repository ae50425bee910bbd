# Builds the library behind bench/regions, with the optimization that servers are built with.

BUILD := build/bench-regions
CFLAGS = -O2 -g -fno-strict-aliasing -fwrapv

.DEFAULT_GOAL = $(BUILD)/library.so
include mk/core.mk

$(BUILD)/library.so: $(BUILD)/core/bench/reuse/library.o $(BUILD)/librbir.a
	$(CC) -shared $(LDFLAGS) $^ $(CORE_LIBS) -o $@

-include $(wildcard $(BUILD)/core/bench/reuse/*.d)
