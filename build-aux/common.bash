# What build-aux/run, build-aux/test and .ci/run share: installing the packages of packages.txt,
# getting the grammars, and building. Source it. It leaves the working folder alone, and prints only
# to standard error.

source_dir=$(CDPATH='' cd -P -- "$(dirname -- "${BASH_SOURCE[0]}")/.." && pwd)
# shellcheck disable=SC2034 # for the scripts that source this
build_dir=${HOTLOUPE_BUILD_DIR:-$source_dir/build}
# shellcheck disable=SC2034 # what the slow checks keep between runs
cache_dir=${XDG_CACHE_HOME:-${HOME-}/.cache}/hotloupe-build
installed_something=false

say() {
    printf '%s\n' "$@" >&2
}

fail() {
    say "$@"
    exit 1
}

has_program() {
    command -v "$1" >/dev/null
}

# Prints apt, dnf, msys2 or nothing. Arch Linux's pacman has other package names than MSYS2's.
find_package_manager() {
    if [[ ${MSYSTEM-} ]] && has_program pacman; then
        echo msys2
    elif has_program apt-get && has_program dpkg-query; then
        echo apt
    elif has_program dnf && has_program rpm; then
        echo dnf
    fi
}

# passes_probe PROBE
passes_probe() {
    case $1 in
    -) false ;;
    *.pc) pkg-config --exists "${1%.pc}" 2>/dev/null ;;
    *) has_program "$1" ;;
    esac
}

# is_installed MANAGER PACKAGE
is_installed() {
    local -a choices
    case $1 in
    apt)
        IFS='|' read -ra choices <<<"$2"
        [[ $(dpkg-query --show --showformat='<${db:Status-Status}>' "${choices[@]}") == *'<installed>'* ]]
        ;;
    dnf) rpm --query --whatprovides "$2" ;;
    msys2) pacman --query "$2" ;;
    esac >/dev/null 2>&1
}

# list_missing MANAGER GROUP...
# Prints a package a line. With no manager, it prints the probes that fail.
list_missing() {
    local manager=$1 group probe apt dnf msys2 package
    shift
    while read -r group probe apt dnf msys2; do
        if [[ " $* " != *" $group "* ]]; then
            continue
        fi
        case $manager in
        apt) package=$apt ;;
        dnf) package=$dnf ;;
        msys2) package=${msys2%$'\r'} ;;
        *) package=$probe ;;
        esac
        if [[ $package == - ]] || passes_probe "$probe"; then
            continue
        fi
        if [[ $manager == msys2 ]]; then
            package=$MINGW_PACKAGE_PREFIX-$package
        fi
        if [[ ! $manager ]] || ! is_installed "$manager" "$package"; then
            echo "$package"
        fi
    done <"$source_dir/build-aux/packages.txt" | sort -u
}

as_root() {
    if [[ $(id -u) == 0 ]]; then
        "$@"
    elif has_program sudo; then
        sudo "$@"
    else
        fail "Installing needs root, and there is no sudo. Install them as root, then try again."
    fi
}

# install_with_apt PACKAGE...
install_with_apt() {
    local -a packages=() choices
    local package
    # One dead source in the user's list fails the update, while the others may do.
    as_root apt-get -q update || say "Going on with the package lists as they are."
    for package; do
        IFS='|' read -ra choices <<<"$package"
        while ((${#choices[@]} > 1)) && [[ ! $(apt-cache show "${choices[0]}" 2>/dev/null) ]]; do
            choices=("${choices[@]:1}")
        done
        packages+=("${choices[0]}")
    done
    as_root env DEBIAN_FRONTEND=noninteractive \
        apt-get -q -y --no-install-recommends install "${packages[@]}"
}

# With no package manager to ask, the build or the tests show which of the missing things matter.
explain_needs() {
    say "Not found: $*" \
        "Packages can be installed for you only with apt, dnf or MSYS2's pacman. Hotloupe needs:" \
        "  a C compiler, meson, ninja, pkg-config and gettext;" \
        "  GTK 4, libadwaita, md4c, libarchive, libzstd, libiberty and zlib, with their headers;" \
        "  libsoup 3 and glib-networking, to download symbols;" \
        "  tree-sitter, with its headers, and npm, to fetch its grammars;" \
        "  libelf and libdw of elfutils, and libdeflate, to read Linux symbols;" \
        "  the Adwaita icons, an SVG loader for gdk-pixbuf, and the font Cantarell." \
        "build-aux/packages.txt has these and what the tests need. Trying with what is here."
}

# install_missing GROUP...
install_missing() {
    local manager
    local -a missing
    manager=$(find_package_manager)
    if [[ $manager == msys2 && ! ${MINGW_PACKAGE_PREFIX-} ]]; then
        fail "Run this in MSYS2's UCRT64 shell, not in its $MSYSTEM shell."
    fi
    read -d '' -ra missing <<<"$(list_missing "$manager" "$@")" || true
    if ((${#missing[@]} == 0)); then
        return
    elif [[ ! $manager ]]; then
        explain_needs "${missing[@]}"
        return
    fi

    say "Installing missing packages: ${missing[*]}"
    case $manager in
    apt) install_with_apt "${missing[@]}" ;;
    dnf) as_root dnf -y install "${missing[@]}" ;;
    msys2) pacman --sync --needed --noconfirm "${missing[@]}" ;;
    esac >&2 || fail "The packages could not be installed."
    installed_something=true
}

# Hotloupe works without them, so a failure stops nothing.
get_grammars() {
    "$source_dir/build-aux/grammars" >&2 ||
        say "Going on: source code whose grammar is missing will be shown as plain text."
}

# The linter and type checker of JavaScript, and the client that tests `hotloupe-cli mcp`.
get_node_tools() {
    if [[ ! $source_dir/node_modules/.package-lock.json -nt $source_dir/package-lock.json ]]; then
        say "Installing the packages of package.json"
        (cd "$source_dir" && npm ci --ignore-scripts --no-audit --no-fund --loglevel=error >&2) ||
            fail "npm could not install them."
    fi
}

# unpack_debian_source CACHE PACKAGE
# Into the working folder, from Debian 12 at the mirror that apt uses. apt's own state is left alone.
unpack_debian_source() {
    local mirror
    local -a apt=(apt-get -q -o "Dir::Etc::SourceList=$1/apt/sources.list"
        -o Dir::Etc::SourceParts=/dev/null -o "Dir::State::Lists=$1/apt/lists"
        -o "Dir::Cache=$1/apt/cache")
    if [[ ! -e $1/apt/listed ]]; then
        # shellcheck disable=SC2016 # apt expands it
        mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' 'Codename: bookworm' | sort -u)
        [[ $mirror ]] || fail "This needs Debian 12, with apt's lists up to date."
        mkdir -p "$1"/apt/{lists,cache/archives}/partial "$1/sources"
        echo "deb-src ${mirror%%$'\n'*} bookworm main" >"$1/apt/sources.list"
        "${apt[@]}" update
        touch "$1/apt/listed"
    fi
    (cd "$1/sources" && "${apt[@]}" source --tar-only "$2")
    tar --strip-components=1 -xf "$(compgen -G "$1/sources/$2_*.orig.tar.*[z2]")"
}

# build FOLDER [MESON_OPTION...]
# A folder that is set up already keeps its other options. `build_target` may name what to build.
build() {
    local folder=$1
    shift
    if [[ ! -e $folder/build.ninja ]]; then
        meson setup "$@" "$folder" "$source_dir" >&2 || return
    elif (($# > 0)) || $installed_something; then
        meson setup --reconfigure "$@" "$folder" "$source_dir" >&2 || return
    fi
    ninja -C "$folder" ${build_target:+"$build_target"} >&2
}
