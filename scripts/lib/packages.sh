# shellcheck shell=bash
# The Debian packages that each script needs, and how they are installed.
# shellcheck disable=SC2034

build_packages=(
    g++ cmake ninja-build ccache
    clang-16 llvm-16-dev libclang-16-dev libclang-cpp16-dev libclang-common-16-dev
    opencl-c-headers ocl-icd-opencl-dev pocl-opencl-icd
    libabsl-dev libcli11-dev libsleef-dev libspdlog-dev libtbb-dev libxxhash-dev nlohmann-json3-dev
    libarchive-dev libfast-float-dev libgmock-dev libgtest-dev librapidcheck-dev oclgrind python3
)
test_packages=(
    clblast-tests clinfo libblas-dev libblas-test libclblast-dev libclfft2 libeigen3-dev
    dpkg-dev file librsb-dev pkgconf
    python3-mako python3-numpy python3-pyopencl
)
# What each application of tests/apps needs beside the test packages.
declare -A application_packages=(
    [boost-compute]=libboost-dev
    [clblast]=clblast-tests
    [clfft]=libclfft2
    [clinfo]=clinfo
    [clpeak]=clpeak
    [darktable]=darktable
    [ffmpeg]=ffmpeg
    [hashcat]=hashcat
    [opencv]=python3-opencv
    [pyopencl]=python3-pyopencl
    [viennacl]=libviennacl-dev
)
fuzz_packages=(libclang-rt-16-dev)
cross_packages=(g++-aarch64-linux-gnu qemu-user)
# All that a build without LLVM and its tests need.
arm_packages=(
    libstdc++-12-dev opencl-c-headers ocl-icd-opencl-dev pocl-opencl-icd
    libabsl-dev libcli11-dev libsleef-dev libspdlog-dev libtbb-dev libxxhash-dev nlohmann-json3-dev
    libgmock-dev libgtest-dev librapidcheck-dev
)
lint_packages=(clang-format-16 clang-tidy-16 git python3-venv shellcheck)

install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so make sure that you have the likes of: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package; do
        dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null |
            grep -qx installed || missing+=("$package")
    done
    ((${#missing[@]} > 0)) || return 0

    echo "Installing: ${missing[*]}"
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}
