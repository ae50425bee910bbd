# The client rbir, its decoder and its man page.
# CLIENT=no leaves them out, and with them their libraries.

CLIENT_PACKAGES = glib-2.0 jansson libcrypto
DECODER_PACKAGES = glib-2.0 gdk-pixbuf-2.0 lcms2 libheif libjxl libtiff-4
package_libs = $(shell $(PKG_CONFIG) --silence-errors --libs $(1))
CLIENT_CPPFLAGS := -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DRBIR_VERSION='"$(EXTVERSION)"' \
	-isystem $(includedir) $(call package_cppflags,$(CLIENT_PACKAGES) $(DECODER_PACKAGES) libraw)
CLIENT_LIBS := -L$(libdir) -lpq $(call package_libs,$(CLIENT_PACKAGES))
# LibRaw's pkg-config file adds flags of the compiler that built it.
DECODER_LIBS := $(call package_libs,$(DECODER_PACKAGES)) $(filter -L% -lraw,$(call package_libs,libraw)) -lm
CLI_OBJECTS := $(patsubst %.c,$(BUILD)/client/%.o,$(call sources_in,src/cli))
DECODER_OBJECTS := $(filter $(BUILD)/client/src/cli/decode/%,$(CLI_OBJECTS))
CLIENT_OBJECTS := $(filter-out $(DECODER_OBJECTS),$(CLI_OBJECTS))
CLIENT_PROGRAMS = $(BUILD)/rbir $(BUILD)/rbir-decode

# Debian and Red Hat keep PostgreSQL's programs off the PATH, so there the client is linked into
# this prefix as well.
LINK_PREFIX = $(if $(filter /usr/lib/postgresql/% /usr/pgsql-%,$(bindir)),/usr/local)
CLIENT_LINKS = $(if $(LINK_PREFIX),$(addprefix $(LINK_PREFIX)/,bin/rbir share/man/man1/rbir.1))

ifneq ($(CLIENT),no)
all: $(CLIENT_PROGRAMS)
install: install-client
uninstall: uninstall-client
endif

$(BUILD)/client/%.o: %.c | client-libraries
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(RBIR_CFLAGS) $(CORE_CPPFLAGS) $(CLIENT_CPPFLAGS) $(CPPFLAGS) -c $< -o $@

$(BUILD)/rbir: $(CLIENT_OBJECTS) $(BUILD)/librbir.a
	$(CC) $(CFLAGS) $^ $(LDFLAGS) $(LDFLAGS_EX) $(CLIENT_LIBS) $(CORE_LIBS) -o $@

$(BUILD)/rbir-decode: $(DECODER_OBJECTS)
	$(CC) $(CFLAGS) $^ $(LDFLAGS) $(LDFLAGS_EX) $(DECODER_LIBS) -o $@

install-client: $(CLIENT_PROGRAMS)
	$(MKDIR_P) '$(DESTDIR)$(bindir)' '$(DESTDIR)$(mandir)/man1'
	$(INSTALL_PROGRAM) $^ '$(DESTDIR)$(bindir)'
	$(INSTALL_DATA) docs/rbir.1 '$(DESTDIR)$(mandir)/man1/rbir.1'
	$(if $(CLIENT_LINKS),$(MKDIR_P) $(foreach link,$(CLIENT_LINKS),'$(DESTDIR)$(dir $(link))') && \
		ln -sf '$(bindir)/rbir' '$(DESTDIR)$(firstword $(CLIENT_LINKS))' && \
		ln -sf '$(mandir)/man1/rbir.1' '$(DESTDIR)$(lastword $(CLIENT_LINKS))')

uninstall-client:
	rm -f $(foreach file,$(bindir)/rbir $(bindir)/rbir-decode $(mandir)/man1/rbir.1 $(CLIENT_LINKS),'$(DESTDIR)$(file)')

.PHONY: install-client uninstall-client
-include $(wildcard $(CLI_OBJECTS:.o=.d))
