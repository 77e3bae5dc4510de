#!/bin/sh
# Installs the tackroom binary of one release, after checking it against that release's SHA256SUMS.
#
#   TACKROOM_INSTALL_DIR    where it goes (default: ~/.local/bin)
#   TACKROOM_DOWNLOAD_URL   the folder that holds the release's files, for a mirror
set -eu

fail() {
    printf 'error: %s\n  fix: %s\n' "$1" "$2" >&2
    exit 1
}

# The part of an archive's name that says which machine it is for.
platform() {
    case "$(uname -s) $(uname -m)" in
    "Linux x86_64") echo x86_64-unknown-linux ;;
    "Linux aarch64" | "Linux arm64") echo aarch64-unknown-linux ;;
    "Darwin x86_64") echo x86_64-apple-darwin ;;
    "Darwin arm64") echo aarch64-apple-darwin ;;
    *) fail "tackroom has no binary for $(uname -sm)" "run: cargo install --locked tackroom-cli" ;;
    esac
}

download() {
    if command -v curl >/dev/null; then
        curl --fail --silent --show-error --location --output "$scratch/$1" "$url/$1"
    else
        wget -q -O "$scratch/$1" "$url/$1"
    fi || fail "cannot download $url/$1" "check the address and the network, and that curl or wget is installed"
}

checksum() {
    if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi <"$1" | awk '{ print $1 }'
}

# All of it is in a function, so that a download that is cut short runs nothing.
main() {
    url=${TACKROOM_DOWNLOAD_URL:-@URL@}
    folder=${TACKROOM_INSTALL_DIR:-$HOME/.local/bin}
    [ -n "$url" ] || fail "this installer was built with no address" "set TACKROOM_DOWNLOAD_URL"
    machine=$(platform)
    scratch=$(mktemp -d)
    trap 'rm -rf "$scratch"' EXIT

    download SHA256SUMS
    line=$(grep -E "  tackroom-v[^/ ]*-${machine}[a-z-]*\.tar\.gz$" "$scratch/SHA256SUMS") ||
        fail "the release has no archive for $machine" "run: cargo install --locked tackroom-cli"
    archive=${line##* }
    download "$archive"
    [ "$(checksum "$scratch/$archive")" = "${line%% *}" ] ||
        fail "$archive does not match its checksum, so nothing was installed" "try again, or from another mirror"

    tar -xzf "$scratch/$archive" -C "$scratch"
    mkdir -p "$folder"
    # A rename, since a hook may be running the old one.
    cp "$scratch/${archive%.tar.gz}/tackroom" "$folder/.tackroom.new"
    mv -f "$folder/.tackroom.new" "$folder/tackroom"

    echo "installed $("$folder/tackroom" --version) as $folder/tackroom"
    case ":$PATH:" in
    *":$folder:"*) ;;
    *) echo "$folder is not on PATH: add it in your shell's profile" ;;
    esac
}

main
