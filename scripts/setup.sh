# SPDX-License-Identifier: MIT
# shellcheck shell=sh
#
# What the scripts beside this one share. They source it from the root of the checkout.

build_dir=${BUILD_DIR:-build}

# Installs those of the Debian packages that are missing.
install_packages() {
   if ! command -v apt-get >/dev/null; then
      echo "This is not Debian, so these are assumed to be installed: $*" >&2
      return
   fi

   missing=
   for package; do
      dpkg-query --show --showformat '${db:Status-Status}\n' "$package" 2>/dev/null |
         grep -qx installed || missing="$missing $package"
   done
   [ -n "$missing" ] || return 0

   echo "Installing$missing" >&2
   as_root=
   [ "$(id -u)" -eq 0 ] || as_root=sudo
   # One unreachable third-party source fails the update, but need not fail the installation.
   $as_root apt-get -qq update >&2 || true
   # shellcheck disable=SC2086 # The list is meant to be split.
   $as_root env DEBIAN_FRONTEND=noninteractive \
      apt-get -qq install --yes --no-install-recommends $missing >&2
}

install_dependencies() {
   install_packages gcc libc6-dev binutils meson ninja-build pkgconf python3 glslang-tools \
      libcmocka-dev libdrm-dev libdw-dev libelf-dev libexpat1-dev libjson-c-dev libmsgpack-dev \
      libvulkan-dev libxxhash-dev libllvm22 clang-22 lld-22 \
      intel-gpu-tools libegl1 libegl-mesa0 libgl1-mesa-dri \
      libegl-dev libgl-dev libgles-dev glmark2-x11 glmark2-es2-x11 glmark2-es2-wayland \
      libx11-dev mesa-utils weston xwayland \
      locales mesa-vulkan-drivers vulkan-tools vulkan-validationlayers xauth xvfb
}

# Installs AMD's ROCm runtime, which Debian 12 has only from before PC sampling, and prints its prefix.
install_rocr() {
   prefix=$PWD/.deps/rocr
   if [ ! -e "$prefix/lib/libhsa-runtime64.so.1" ]; then
      micromamba create --yes --quiet --prefix "$prefix" --override-channels \
         --channel conda-forge rocr-runtime=6.3.3 >&2 || return
   fi
   echo "$prefix"
}

# Configures with the given meson options, and compiles.
build() {
   if [ -f "$build_dir/build.ninja" ]; then
      [ $# -eq 0 ] || meson configure "$build_dir" "$@" >&2
   else
      meson setup "$build_dir" "$@" >&2
   fi
   ninja -C "$build_dir" >&2
}
