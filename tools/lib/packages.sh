# shellcheck shell=bash
# Installs what is missing on a Debian or Ubuntu machine, as root or through sudo.

# What does not come from the distribution goes here. Root's tests run their servers as another
# user, who cannot enter root's home.
if [ "$(id -u)" = 0 ]; then
    RBIR_CACHE=${RBIR_CACHE:-/var/cache/rbir}
else
    RBIR_CACHE=${RBIR_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/rbir}
fi

apt_get() {
    local become_root=()
    [ "$(id -u)" = 0 ] || become_root=(sudo)
    "${become_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get -qq -o DPkg::Lock::Timeout=300 "$@" >&2
}

# install_packages NAME...
install_packages() {
    local name missing=()
    for name; do
        [[ $(dpkg-query -W -f '${db:Status-Status}' "$name" 2>/dev/null) == installed* ]] ||
            missing+=("$name")
    done
    [ ${#missing[@]} != 0 ] || return 0
    if ! command -v apt-get >/dev/null; then
        echo "This is not Debian or Ubuntu: going on as if these were installed: ${missing[*]}" >&2
        return
    fi
    echo "Installing ${missing[*]}" >&2
    apt_get update && apt_get install -y --no-install-recommends "${missing[@]}"
}

# install_if_offered NAME...: for packages that only some releases have.
install_if_offered() {
    local offered
    mapfile -t offered < <(LC_ALL=C apt-cache policy "$@" 2>/dev/null |
        awk '/^[^ ]/ { name = $1 } $1 == "Candidate:" && $2 != "(none)" { print name }' |
        sed 's/:$//' | grep -Fxf <(printf '%s\n' "$@"))
    install_packages "${offered[@]}"
}

install_build_packages() {
    install_packages gcc make pkg-config libc6-dev \
        libjpeg-dev libpng-dev libwebp-dev libgif-dev libtiff-dev libexif-dev liblcms2-dev \
        libpq-dev libglib2.0-dev libjansson-dev libssl-dev \
        libheif-dev libjxl-dev libraw-dev libgdk-pixbuf-2.0-dev
    install_if_offered libheif-plugin-{libde265,dav1d}
}

newest_packaged_version() {
    compgen -G '/usr/lib/postgresql/*/bin/postgres' | cut -d/ -f5 | sort -n | tail -n 1
}

# Prints the pg_config of the distribution's server, with its headers installed.
packaged_pg_config() {
    local version
    [ -n "$(newest_packaged_version)" ] || install_packages postgresql || return
    version=$(newest_packaged_version)
    if [ -z "$version" ]; then
        echo "No PostgreSQL server was found: set PG_CONFIG to the pg_config of one." >&2
        return 1
    fi
    install_packages "postgresql-server-dev-$version" || return
    echo "/usr/lib/postgresql/$version/bin/pg_config"
}

# conda_environment NAME PACKAGE...: prints its folder. Fails with status 2 without micromamba.
conda_environment() {
    local folder=$RBIR_CACHE/$1
    shift
    if [ "$(cat "$folder/packages" 2>/dev/null)" != "$*" ]; then
        command -v micromamba >/dev/null || return 2
        echo "Installing $* from conda-forge into $folder" >&2
        rm -rf "$folder"
        (umask 022 && micromamba create -q -y -p "$folder" -c conda-forge "$@" >&2) || return 1
        echo "$*" >"$folder/packages"
    fi
    echo "$folder"
}
