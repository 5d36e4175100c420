# shellcheck shell=bash
# What the scripts share: installing Debian packages, and building. Source it in the checkout's root.

llvm=$(<"$(dirname "${BASH_SOURCE[0]}")/../.llvm-version")
lists_updated=''
build_packages=(gcc libc6-dev make cmake pkg-config libuv1-dev libjansson-dev libelf-dev libdw-dev
    libzstd-dev zlib1g-dev nettle-dev libmsgpack-dev libsystemd-dev libmicrohttpd-dev
    libcurl4-openssl-dev libyaml-dev libiberty-dev libarchive-dev)

is_installed() {
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$1" 2>/dev/null) == installed ]]
}

# Without root's rights it asks through sudo.
apt_get() {
    local command=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120 "$@")
    if ((EUID == 0)); then
        "${command[@]}"
    elif command -v sudo >/dev/null; then
        sudo "${command[@]}"
    else
        echo "There is no sudo here. Run this script as root once, to install its packages." >&2
        exit 1
    fi
}

update_lists() {
    [[ -z $lists_updated ]] || return 0
    lists_updated=yes
    echo "$1 is missing. Updating apt's package lists"
    apt_get update || echo "Some lists could not be updated; trying those at hand."
}

# install_packages NAME... installs those that are missing. Names that end in `?` come last, and
# are left out if this distribution does not have them.
install_packages() {
    if ! command -v apt-get >/dev/null; then
        echo "There is no apt here, so these or their equivalents are assumed: ${*%\?}"
        return
    fi
    local entry name wanted=()
    for entry in "$@"; do
        name=${entry%\?}
        if is_installed "$name"; then
            continue
        fi
        # The lists may be empty or old. But a package that may never come is not worth a password
        # on every run.
        if [[ $entry == "$name" ]] || is_offered "$name" || ((EUID == 0)) ||
            sudo -n true 2>/dev/null; then
            update_lists "$name"
        fi
        if [[ $entry == "$name" ]] || is_offered "$name"; then
            wanted+=("$name")
        else
            echo "apt does not offer $name here; what needs it is skipped."
        fi
    done
    if ((${#wanted[@]})); then
        echo "Installing ${wanted[*]}"
        apt_get install --yes --no-install-recommends "${wanted[@]}" >/dev/null
    fi
}

is_offered() {
    [[ $(LC_ALL=C apt-cache policy "$1") == *"Candidate: "[0-9]* ]]
}

install_build_packages() {
    install_packages "${build_packages[@]}"
    install_packages "llvm-$llvm-dev?"
}

# build FOLDER TARGET [CMAKE-OPTION...]
build() {
    local folder=$1 target=$2
    shift 2
    echo "Building $target in $folder/"
    cmake -S . -B "$folder" --log-level=WARNING -DCMAKE_RULE_MESSAGES=OFF \
        -DCMAKE_TARGET_MESSAGES=OFF "$@" >/dev/null
    cmake --build "$folder" --target "$target" --parallel "$(nproc)"
}
