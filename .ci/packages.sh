# shellcheck shell=bash disable=SC2034
# The Debian 12 packages that ./run, ./test and .ci/lint need, and how they get them.

LIBRARY_PACKAGES=(
  libboost-dev libbpf-dev libcap-dev libcli11-dev libcrypt-dev libdeflate-dev libfmt-dev
  libsimdjson-dev libspdlog-dev libssl-dev libutfcpp-dev libyaml-cpp-dev prometheus-cpp-dev
  libhowardhinnant-date-dev libncurses-dev libsqlite3-dev tao-pegtl-dev zlib1g-dev
)
BUILD_PACKAGES=(cmake g++ clang ninja-build ccache pkg-config libjs-dygraphs "${LIBRARY_PACKAGES[@]}")
TEST_LIBRARY_PACKAGES=(libbenchmark-dev libgmock-dev libgtest-dev librapidcheck-dev)
TEST_PACKAGES=(
  "${TEST_LIBRARY_PACKAGES[@]}"
  python3-prometheus-client python3-pytest python3-yaml libseccomp2 linux-source-6.12 locales
  openssl procps strace tmux xz-utils
)
PACKAGING_PACKAGES=(dpkg-dev python3 rpm)
FLEET_TEST_PACKAGES=(
  chromium chromium-driver fonts-dejavu-core git liblua5.1-0
  libmunge2 lintian man-db python3-jsonschema python3-selenium stress-ng sudo systemd
)
LINT_PACKAGES=(clang-format-19 clang-tidy-19 flake8 git mypy shellcheck)

apt_get() {
  local sudo=()
  ((EUID == 0)) || sudo=(sudo)
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -q -o DPkg::Lock::Timeout=300 "$@" >&2
}

install_missing() {
  if ! command -v apt-get >/dev/null; then
    echo "There is no apt here, so these must be installed already: $*" >&2
    return
  fi
  local package missing=()
  for package; do
    [[ $(dpkg-query -Wf '${Status}' "$package" 2>/dev/null) == *'ok installed'* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  echo "Installing ${missing[*]}" >&2
  apt_get update
  apt_get install -y --no-install-recommends "${missing[@]}"
}

# provide PACKAGE makes the program of that name available to tests/harness. Installing one of
# Debian's Prometheus packages would start a service on every address, so it is only unpacked.
provide() {
  local folder=build/tools
  PATH=$PATH:$folder/usr/bin command -v "$1" >/dev/null && return
  mkdir -p "$folder"
  apt_get update
  (cd "$folder" && apt-get -q download "$1" >&2)
  dpkg-deb --extract "$folder/$1"_*.deb "$folder"
  rm "$folder/$1"_*.deb
}

# The processor vendors' event lists, against which the tests check the platform files.
provide_event_lists() {
  local folder=build/tools/pmu-events
  [[ ! -d $folder ]] || return 0
  mkdir -p "$folder.new"
  tar --extract --file=/usr/src/linux-source-6.12.tar.xz --directory="$folder.new" \
    --strip-components=4 linux-source-6.12/tools/perf/pmu-events/arch
  mv "$folder.new" "$folder"
}

# What the preset `arm64` builds with.
provide_arm64() {
  install_missing g++-aarch64-linux-gnu qemu-user-static
  local wanted="${LIBRARY_PACKAGES[*]} ${TEST_LIBRARY_PACKAGES[*]}" folder=build/tools/arm64
  [[ ! -e $folder/packages || $(<$folder/packages) != "$wanted" ]] || return 0
  packaging/fetch-arm64 $folder "${LIBRARY_PACKAGES[@]}" "${TEST_LIBRARY_PACKAGES[@]}"
  echo "$wanted" >$folder/packages
}

# Debian 12 lacks these. Without micromamba, the tests that need them use the PATH's, or skip.
provide_kubernetes() {
  [[ ! -e build/tools/conda/bin/kubelet ]] && command -v micromamba >/dev/null || return 0
  micromamba create -qy -p "$PWD/build/tools/conda" -c conda-forge \
    docker-compose etcd kubernetes-client kubernetes-helm kubernetes-node kubernetes-server
}

# Without npm, the test of the dashboards against Grafana's schema skips.
provide_grafana_schema() {
  [[ ! -d build/tools/npm/node_modules ]] && command -v npm >/dev/null || return 0
  npm install --silent --ignore-scripts --prefix build/tools/npm \
    @grafana/schema@12.0.2 typescript-json-schema@0.65.1
}

# A container engine and Slurm are for the lab's guest. Installed, they would start here.
provide_for_the_guest() {
  local folder=build/tools/guest package
  [[ ! -d $folder ]] || return 0
  mkdir -p "$folder.new"
  apt_get update
  (cd "$folder.new" && apt-get -q download containerd containernetworking-plugins munge runc \
    slurm-client slurm-wlm-basic-plugins slurmctld slurmd >&2)
  for package in "$folder.new"/*.deb; do
    dpkg-deb --extract "$package" "$folder.new"
    rm "$package"
  done
  mv "$folder.new" "$folder"
}
