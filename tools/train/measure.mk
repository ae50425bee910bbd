# Builds the library through which the training programs measure pictures.

BUILD := build/train
CFLAGS = -O2 -g

.DEFAULT_GOAL = $(BUILD)/measure.so
include mk/core.mk

$(BUILD)/measure.so: $(BUILD)/core/tools/train/measure.o $(BUILD)/librbir.a
	$(CC) -shared $(LDFLAGS) $^ $(CORE_LIBS) -o $@

-include $(wildcard $(BUILD)/core/tools/train/*.d)
