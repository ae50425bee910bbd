# The client rbir and its man page. CLIENT=no leaves them out, and with them their libraries.

CLIENT_PACKAGES = glib-2.0 jansson libheif
CLIENT_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DRBIR_VERSION='"$(EXTVERSION)"' \
	-isystem $(includedir) $(call package_cppflags,$(CLIENT_PACKAGES))
CLIENT_LIBS := -L$(libdir) -lpq $(shell $(PKG_CONFIG) --silence-errors --libs $(CLIENT_PACKAGES))
CLIENT_OBJECTS := $(patsubst %.c,$(BUILD)/client/%.o,$(call sources_in,src/cli))
CLIENT_PROGRAM = $(BUILD)/rbir

# Debian and Red Hat keep PostgreSQL's programs off the PATH, so there the client is linked into
# this prefix as well.
LINK_PREFIX = $(if $(filter /usr/lib/postgresql/% /usr/pgsql-%,$(bindir)),/usr/local)
CLIENT_LINKS = $(if $(LINK_PREFIX),$(addprefix $(LINK_PREFIX)/,bin/rbir share/man/man1/rbir.1))

ifneq ($(CLIENT),no)
all: $(CLIENT_PROGRAM)
install: install-client
uninstall: uninstall-client
endif

$(BUILD)/client/%.o: %.c | client-libraries
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(RBIR_CFLAGS) $(CORE_CPPFLAGS) $(CLIENT_CPPFLAGS) $(CPPFLAGS) -c $< -o $@

$(CLIENT_PROGRAM): $(CLIENT_OBJECTS) $(BUILD)/librbir.a
	$(CC) $(CFLAGS) $^ $(LDFLAGS) $(LDFLAGS_EX) $(CLIENT_LIBS) $(CORE_LIBS) -o $@

install-client: $(CLIENT_PROGRAM)
	$(MKDIR_P) '$(DESTDIR)$(bindir)' '$(DESTDIR)$(mandir)/man1'
	$(INSTALL_PROGRAM) $< '$(DESTDIR)$(bindir)/rbir'
	$(INSTALL_DATA) docs/rbir.1 '$(DESTDIR)$(mandir)/man1/rbir.1'
	$(if $(CLIENT_LINKS),$(MKDIR_P) $(foreach link,$(CLIENT_LINKS),'$(DESTDIR)$(dir $(link))') && \
		ln -sf '$(bindir)/rbir' '$(DESTDIR)$(firstword $(CLIENT_LINKS))' && \
		ln -sf '$(mandir)/man1/rbir.1' '$(DESTDIR)$(lastword $(CLIENT_LINKS))')

uninstall-client:
	rm -f $(foreach file,$(bindir)/rbir $(mandir)/man1/rbir.1 $(CLIENT_LINKS),'$(DESTDIR)$(file)')

.PHONY: install-client uninstall-client
-include $(wildcard $(CLIENT_OBJECTS:.o=.d))
