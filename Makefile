EXTENSION = rbir
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" rbir.control)
MODULE_big = rbir
DATA_built = rbir--$(EXTVERSION).sql rbir--0.1.0--0.2.0.sql
PG_CONFIG ?= pg_config

# Objects are kept per server, so that switching PG_CONFIG never links stale ones.
BUILD := build/server-$(firstword $(shell $(PG_CONFIG) --includedir-server --version | cksum))

.DEFAULT_GOAL = all
include mk/core.mk

SERVER_LAYERS = pg index skgraph skregions
SERVER_OBJECTS := $(patsubst %.c,$(BUILD)/server/%.o,src/module.c $(call sources_in,$(SERVER_LAYERS:%=src/%)))
OBJS = $(SERVER_OBJECTS) $(CORE_OBJECTS)
SHLIB_LINK = $(CORE_LIBS)
EXTRA_CLEAN = build

REGRESS = $(sort $(basename $(notdir $(wildcard test/regress/sql/*.sql))))
REGRESS_OPTS = --inputdir=test/regress --load-extension=rbir
ISOLATION = $(sort $(basename $(notdir $(wildcard test/isolation/specs/*.spec))))
ISOLATION_OPTS = --inputdir=test/isolation --load-extension=rbir

# The server's JIT cannot inline code that picks its vector path at load time.
override with_llvm = no

PGXS := $(shell $(PG_CONFIG) --pgxs)
ifeq ($(wildcard $(PGXS)),)
$(error PostgreSQL's build files are missing: install the package postgresql-server-dev-all \
	(on Fedora, postgresql-server-devel), or set PG_CONFIG)
endif
include $(PGXS)
ifneq ($(shell test $(VERSION_NUM) -ge 150001 -a $(VERSION_NUM) -lt 190000 && echo yes),yes)
$(error rbir needs PostgreSQL 15.1 to 18, not $(VERSION): set PG_CONFIG to such a server's pg_config)
endif

# A prebuilt server may name a compiler that only its build machine had, and warnings that only
# that compiler knows.
ifeq ($(shell command -v $(firstword $(CC))),)
CC = cc
endif
unknown_to_compiler = $(shell $(CC) -Werror $(1) -E -x c /dev/null >/dev/null 2>&1 || echo $(1))
ifneq ($(call unknown_to_compiler,$(filter -W%,$(CFLAGS))),)
override CFLAGS := $(filter-out \
	$(foreach flag,$(filter -W%,$(CFLAGS)),$(call unknown_to_compiler,-Wformat $(flag))),$(CFLAGS))
endif

SERVER_CPPFLAGS = -isystem $(includedir_server) -idirafter mk/include

$(BUILD)/server/%.o: %.c
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(RBIR_CFLAGS) -Wno-unused-parameter -Isrc $(SERVER_CPPFLAGS) $(CPPFLAGS) -c $< -o $@

$(shlib): build/linked-for
build/linked-for: FORCE
	@mkdir -p $(@D)
	@echo $(OBJS) | cmp -s - $@ || echo $(OBJS) > $@

# sql/VERSION/ holds what that version adds or changes. An update runs one folder, and a fresh
# install runs them all.
SQL_VERSIONS = 0.1.0 0.2.0
sql_of = $(foreach version,$(1),$(sort $(wildcard sql/$(version)/*.sql)))
join_sql = awk 'FNR == 1 && NR > 1 { print "" } 1' $(filter %.sql,$^)
rbir--$(EXTVERSION).sql: sql/guard.sql $(call sql_of,$(SQL_VERSIONS))
rbir--0.1.0--0.2.0.sql: sql/guard.sql $(call sql_of,0.2.0)
$(DATA_built): FORCE
	@$(join_sql) | cmp -s - $@ || $(join_sql) > $@

include mk/client.mk
include mk/libraries.mk

# The archive for PGXN, of the last commit.
dist:
	git archive --prefix=rbir-$(EXTVERSION)/ --output=rbir-$(EXTVERSION).zip HEAD

print-lint-flags:
	@echo -std=gnu11 $(CORE_CPPFLAGS) $(CLIENT_CPPFLAGS) $(SERVER_CPPFLAGS)

.PHONY: FORCE dist print-lint-flags
-include $(wildcard $(SERVER_OBJECTS:.o=.d))
