# The plain C layers, compiled without PostgreSQL's headers into $(BUILD).
# The includer sets BUILD, CC and CFLAGS.

CORE_LAYERS = base image feature emd scheme regions compare
# $(call sources_in,FOLDERS): their C files, at any depth.
sources_in = $(sort $(foreach entry,$(wildcard $(1:%=%/*)),$(filter %.c,$(entry)) $(call sources_in,$(entry))))
CORE_PACKAGES = libjpeg libpng libwebp libwebpdemux libtiff-4 libexif lcms2
PKG_CONFIG ?= pkg-config
# One by one, since pkg-config says nothing of any package if one is missing.
package_cppflags = $(patsubst -I%,-isystem %,\
	$(foreach package,$(1),$(shell $(PKG_CONFIG) --silence-errors --cflags $(package))))
CORE_CPPFLAGS := -Isrc $(call package_cppflags,$(CORE_PACKAGES))
CORE_LIBS := $(shell $(PKG_CONFIG) --silence-errors --libs $(CORE_PACKAGES)) -lgif -lm
RBIR_CFLAGS = -std=gnu11 -Wall -Wextra -Wno-declaration-after-statement -fPIC -MMD -MP $(if $(WERROR),-Werror)

# Each *.simd.c is compiled once per vector path: see src/base/vector.h.
VECTOR_PATHS := portable $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),avx2 avx512)
VECTOR_FLAGS_avx2 = -mavx2 -mbmi -mbmi2 -mpopcnt
VECTOR_FLAGS_avx512 = $(VECTOR_FLAGS_avx2) -mavx512f -mavx512bw -mavx512vl -mavx512dq -mavx512vpopcntdq -mprefer-vector-width=512

CORE_SOURCES := $(call sources_in,$(CORE_LAYERS:%=src/%))
CORE_KERNELS := $(filter %.simd.c,$(CORE_SOURCES))
CORE_OBJECTS = $(patsubst %.c,$(BUILD)/core/%.o,$(filter-out $(CORE_KERNELS),$(CORE_SOURCES))) \
	$(foreach path,$(VECTOR_PATHS),$(CORE_KERNELS:%.c=$(BUILD)/$(path)/%.o))
CORE_COMPILE = $(CC) $(CFLAGS) $(RBIR_CFLAGS) -fvisibility=hidden -ffp-contract=off $(CORE_CPPFLAGS)

$(BUILD)/core/%.o: %.c
	@mkdir -p $(@D)
	$(CORE_COMPILE) -c $< -o $@

# A server's -fwrapv would keep loops over int from being vectorized. The tests run UBSan without it.
define vector_path_rule
$$(BUILD)/$(1)/%.o: %.c
	@mkdir -p $$(@D)
	$$(CORE_COMPILE) -O3 -fno-wrapv $$(VECTOR_FLAGS_$(1)) -DRBIR_PATH_SUFFIX=$(1) -c $$< -o $$@
endef
$(foreach path,portable avx2 avx512,$(eval $(call vector_path_rule,$(path))))

$(BUILD)/librbir.a: $(CORE_OBJECTS)
	rm -f $@
	ar rcs $@ $^

-include $(wildcard $(CORE_OBJECTS:.o=.d))
