# Stops the build before its first object if a library is missing, and names the package to install.

# Each is HEADER:DEBIAN_PACKAGE:FEDORA_PACKAGE.
SERVER_LIBRARIES = \
	postgres.h:postgresql-server-dev-$(MAJORVERSION):postgresql-server-devel \
	jpeglib.h:libjpeg-dev:libjpeg-turbo-devel \
	png.h:libpng-dev:libpng-devel \
	webp/demux.h:libwebp-dev:libwebp-devel \
	gif_lib.h:libgif-dev:giflib-devel \
	tiffio.h:libtiff-dev:libtiff-devel \
	libexif/exif-data.h:libexif-dev:libexif-devel \
	lcms2.h:liblcms2-dev:lcms2-devel
CLIENT_LIBRARIES = \
	libpq-fe.h:libpq-dev:libpq-devel \
	glib.h:libglib2.0-dev:glib2-devel \
	jansson.h:libjansson-dev:jansson-devel \
	openssl/sha.h:libssl-dev:openssl-devel \
	libheif/heif.h:libheif-dev:libheif-devel \
	jxl/decode.h:libjxl-dev:libjxl-devel \
	libraw/libraw.h:libraw-dev:LibRaw-devel \
	gdk-pixbuf/gdk-pixbuf.h:libgdk-pixbuf-2.0-dev:gdk-pixbuf2-devel

# $(call require_libraries,LIBRARIES,CPPFLAGS)
define require_libraries
@command -v $(PKG_CONFIG) >/dev/null || \
	{ echo "$(PKG_CONFIG) is missing: install the package pkg-config" >&2; exit 1; }
@echo $(1) | tr ' :' '\n ' | { status=0; while read -r header debian fedora; do \
	printf '#if !__has_include(<%s>)\n#error\n#endif\n' $$header | \
		$(CC) $(2) $(CPPFLAGS) -E -x c - >/dev/null 2>&1 && continue; \
	echo "$$header is missing: install the package $$debian (on Fedora, $$fedora)" >&2; \
	status=1; \
done; exit $$status; }
endef

$(OBJS): | server-libraries

server-libraries:
	@$(CC) --version >/dev/null || { echo "$(CC) is missing: install the package gcc" >&2; exit 1; }
	$(call require_libraries,$(SERVER_LIBRARIES),$(CORE_CPPFLAGS) $(SERVER_CPPFLAGS))
	@$(PKG_CONFIG) --atleast-version=4.5 libtiff-4 || \
		{ echo "libtiff is too old: rbir needs 4.5 or later" >&2; exit 1; }

client-libraries: server-libraries
	$(call require_libraries,$(CLIENT_LIBRARIES),$(CLIENT_CPPFLAGS))

ifneq ($(CLIENT),no)
$(OBJS): | client-libraries
endif

.PHONY: server-libraries client-libraries
