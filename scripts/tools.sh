# shellcheck shell=bash
# Sourced by the other scripts. Finds each tool on PATH, or installs a pinned one outside the tree with cargo, npm or
# a conda client.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit
TOOLS=${JOBSCOPE_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/jobscope}
TRUNK_VERSION=0.22.1
WASM_TARGET=wasm32-unknown-unknown
CONDA=$(command -v micromamba || command -v mamba || command -v conda || true)

has() { command -v "$1" >/dev/null; }

missing() {
  echo "Jobscope needs $1" >&2
  exit 1
}

# from_conda NAME PACKAGE...: fails if there is no conda client.
from_conda() {
  local prefix=$TOOLS/$1
  if [[ ! -e $prefix/.complete ]]; then
    [[ -n $CONDA ]] || return 1
    echo "Installing ${*:2} into $prefix" >&2
    rm -rf "$prefix"
    "$CONDA" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "${@:2}" >&2 ||
      missing "${*:2}, and $CONDA could not install that."
    touch "$prefix/.complete"
  fi
  PATH=$prefix/bin:$PATH
}

# from_cargo CRATE VERSION COMMAND
from_cargo() {
  local prefix=$TOOLS/$1-$2
  [[ -x $prefix/bin/$3 ]] || cargo install --locked --debug --root "$prefix" --version "$2" --bin "$3" "$1" ||
    missing "$1 $2, and cargo could not install it."
  PATH=$prefix/bin:$PATH
}

# from_npm NAME PACKAGE...: for the checks alone. The page uses nothing from npm.
from_npm() {
  [[ -e $TOOLS/$1/.complete ]] && return
  has npm || from_conda nodejs-26 nodejs=26 || missing "npm to fetch ${*:2}. Install Node.js 26, or micromamba."
  npm install --silent --ignore-scripts --prefix "$TOOLS/$1" "${@:2}" >&2 || missing "${*:2}, and npm could not fetch that."
  touch "$TOOLS/$1/.complete"
}

# from_apt PACKAGE...: only as root, so that no one is asked for a password.
from_apt() {
  [[ $(id -u) == 0 ]] && has apt-get && apt-get update -qq >&2 &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >&2
}

has_wasm_target() {
  has rustc && [[ -d $(rustc --print target-libdir --target $WASM_TARGET 2>/dev/null) ]]
}

# Cargo itself refuses a Rust older than the one that Cargo.toml names.
need_rust() {
  has_wasm_target || { has rustup && rustup target add $WASM_TARGET; } ||
    missing "Rust 1.100 or later with the $WASM_TARGET target. Install rustup from https://rustup.rs."
}

# Trunk would download wasm-bindgen and wasm-opt itself, but not every machine lets it.
need_trunk() {
  need_rust
  has trunk || from_cargo trunk $TRUNK_VERSION trunk
  local bindgen
  bindgen=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' Cargo.lock)
  [[ $(wasm-bindgen --version 2>/dev/null) == "wasm-bindgen $bindgen" ]] ||
    from_cargo wasm-bindgen-cli "$bindgen" wasm-bindgen
  has wasm-opt || from_conda binaryen-121 binaryen=121 || from_cargo wasm-opt 0.116.1 wasm-opt
  cargo fetch --locked --quiet
}

# need_linter COMMAND VERSION
need_linter() {
  has "$1" || from_conda "$1-$2" "$1=$2" || missing "$1 $2 to run its checks. Install it, or install micromamba."
}

need_browser() {
  case ${JOBSCOPE_BROWSER:-chromium} in
    chromium)
      has chromedriver || from_apt chromium chromium-driver fonts-dejavu-core ||
        missing "Chromium and its driver. On Debian: sudo apt-get install chromium chromium-driver"
      ;;
    firefox)
      { has firefox && has geckodriver; } || from_conda firefox-157.0 firefox=157.0 geckodriver=0.37.1 ||
        missing "firefox and geckodriver on PATH. Install them, or install micromamba."
      ;;
    webkit)
      { has WebKitWebDriver && has Xvfb; } || from_apt webkit2gtk-driver xvfb dbus-x11 fonts-dejavu-core ||
        missing "WebKitGTK's driver and Xvfb. On Debian: sudo apt-get install webkit2gtk-driver xvfb dbus-x11"
      ;;
    *) missing "JOBSCOPE_BROWSER to be chromium, firefox or webkit." ;;
  esac
}
