# shellcheck shell=bash
# Finds the programs that the tests and the demo need, and installs missing ones into a cache folder.
# Source it, then call `need PROGRAM...`.

kubernetes_version=${STATUSAGG_KUBERNETES_VERSION:-1.34.3}
etcd_version=3.5.21
traefik_version=3.7.1
helm_version=4.2.0
prometheus_version=2.42.0
cache=${XDG_CACHE_HOME:-$HOME/.cache}/statusagg/kubernetes-$kubernetes_version

# Puts every named program on PATH, or exits with what to install.
need() {
  local program missing=()
  # Asking for a version means that one, not whatever else is on PATH.
  local pinned=${STATUSAGG_KUBERNETES_VERSION:+yes}
  [[ -z $pinned ]] || unset KUBEBUILDER_ASSETS
  export PATH=${KUBEBUILDER_ASSETS:+$KUBEBUILDER_ASSETS:}$cache/bin:$PATH
  for program in "$@"; do
    if [[ $pinned && $program == kube* ]]; then
      [[ -x $cache/bin/$program ]] || missing+=("$program")
    else
      command -v "$program" >/dev/null || missing+=("$program")
    fi
  done
  ((${#missing[@]})) || return 0

  echo "Installing ${missing[*]} into $cache" >&2
  mkdir -p "$cache/bin"
  for program in "${missing[@]}"; do
    if [[ $program == promtool ]]; then
      install_promtool
    elif [[ $program == dask-python ]]; then
      install_dask
    elif [[ $program == kube-* && -x $cache/packages/kube-apiserver/bin/$program ]]; then
      ln -sf "$cache/packages/kube-apiserver/bin/$program" "$cache/bin/$program"
    else
      install_with_conda "$program" || download_release "$program" || give_up "$program"
    fi
  done
}

conda_package() {
  case $1 in
  kube-apiserver | kube-controller-manager | kube-scheduler) echo "kubernetes-server=$kubernetes_version" ;;
  kubectl) echo "kubernetes-client=$kubernetes_version" ;;
  traefik) echo "traefik=$traefik_version" ;;
  python3) echo python ;;
  helm) echo "kubernetes-helm=$helm_version" ;;
  *) echo "$1" ;;
  esac
}

# Makes an environment anew in a folder, with packages from conda-forge.
conda_create() {
  local conda
  conda=$(command -v micromamba || command -v mamba || command -v conda) || return
  rm -rf "$1"
  "$conda" create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "${@:2}" >&2
}

# Each package gets an environment of its own, so that only the one program reaches PATH.
install_with_conda() {
  local environment=$cache/packages/$1
  conda_create "$environment" "$(conda_package "$1")" &&
    [[ -x $environment/bin/$1 ]] &&
    ln -sf "$environment/bin/$1" "$cache/bin/$1"
}

# conda-forge's prometheus lacks it. Debian's is only unpacked, since installing it starts a server.
install_promtool() (
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
  if command -v apt-get >/dev/null && apt-get download -qq prometheus 2>/dev/null &&
    dpkg-deb --extract prometheus_*.deb . && [[ -x usr/bin/promtool ]]; then
    install -m 755 usr/bin/promtool "$cache/bin/promtool"
  elif ! download_release promtool; then
    echo "error: cannot install promtool, which comes with Prometheus. Put it on PATH, or run apt-get update" >&2
    exit 2
  fi
)

# A Python that has the Dask operator, on which the suite `operator` is run.
install_dask() {
  local environment=$cache/packages/dask
  local requirements=${BASH_SOURCE[0]%/*}/../../conformance/tests/projects/dask/requirements.txt
  need python3
  if ! python3 -m venv --clear "$environment" ||
    ! "$environment/bin/pip" install --quiet --no-compile --disable-pip-version-check --requirement "$requirements" >&2; then
    echo "error: cannot install the Dask operator with pip" >&2
    exit 2
  fi
  # Through a link, Python would not find its environment.
  printf '#!/bin/sh\nexec "%s" "$@"\n' "$environment/bin/python" >"$cache/bin/dask-python"
  chmod +x "$cache/bin/dask-python"
}

# From the program's own release page, checked against the checksum published there.
download_release() (
  command -v curl >/dev/null || exit
  scratch=$(mktemp -d)
  trap 'rm -rf "$scratch"' EXIT
  cd "$scratch" || exit
  os=$(uname -s | tr '[:upper:]' '[:lower:]')
  arch=$(uname -m | sed 's/x86_64/amd64/; s/aarch64/arm64/')
  case $1 in
  kube-apiserver | kube-controller-manager | kube-scheduler | kubectl)
    base=https://dl.k8s.io/release/v$kubernetes_version/bin/$os/$arch
    file=$1 sums=$1.sha256 program=$1
    ;;
  etcd)
    base=https://github.com/etcd-io/etcd/releases/download/v$etcd_version
    file=etcd-v$etcd_version-$os-$arch.tar.gz sums=SHA256SUMS program=${file%.tar.gz}/etcd
    ;;
  traefik)
    base=https://github.com/traefik/traefik/releases/download/v$traefik_version
    file=traefik_v${traefik_version}_${os}_$arch.tar.gz sums=traefik_v${traefik_version}_checksums.txt program=traefik
    ;;
  helm)
    base=https://get.helm.sh
    file=helm-v$helm_version-$os-$arch.tar.gz sums=$file.sha256sum program=$os-$arch/helm
    ;;
  promtool)
    base=https://github.com/prometheus/prometheus/releases/download/v$prometheus_version
    file=prometheus-$prometheus_version.$os-$arch.tar.gz sums=sha256sums.txt program=${file%.tar.gz}/promtool
    ;;
  *) exit 1 ;;
  esac
  curl --fail --silent --show-error --location --remote-name-all "$base/$file" "$base/$sums" || exit
  sum=$(sha256sum "$file" 2>/dev/null || shasum -a 256 "$file") || exit
  grep -q "^${sum%% *}" "$sums" || { echo "$file does not match its checksum" >&2 && exit 1; }
  [[ $file != *.tar.gz ]] || tar -xzf "$file" || exit
  install -m 755 "$program" "$cache/bin/$1"
)

give_up() {
  cat >&2 <<EOF
error: cannot install $1. Do one of these, then try again:
  - install micromamba, with which this script gets $(conda_package "$1") from conda-forge
  - put $1 on PATH, or in the folder that KUBEBUILDER_ASSETS names
    (\`setup-envtest use -p path\` prints a folder with etcd, kube-apiserver and kubectl)
EOF
  exit 2
}
