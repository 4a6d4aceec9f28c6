#!/usr/bin/env bash
# Installs the brokers and databases that the tests run against, and their Java peers, on Debian 12.
# What is not a Debian package goes in a cache folder. A second run does nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

cache="${XDG_CACHE_HOME:-$HOME/.cache}/nestjs-message-driven"
packages=(activemq rabbitmq-server postgresql mariadb-server openjdk-17-jdk-headless maven chromium g++ make python3)
dependency=org.apache.maven.plugins:maven-dependency-plugin:3.6.1

as_root() {
  if ((EUID == 0)); then "$@"; else sudo "$@"; fi
}

install_packages() {
  local missing=() package
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  # The tests start their own servers, so keep the packages from starting theirs.
  if [[ ! -e /usr/sbin/policy-rc.d ]]; then
    trap 'as_root rm -f /usr/sbin/policy-rc.d' EXIT
    printf '#!/bin/sh\nexit 101\n' | as_root install -m 755 /dev/stdin /usr/sbin/policy-rc.d
  fi
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
}

# cached NAME VERSION FUNCTION: has FUNCTION fill the folder NAME, unless it holds that VERSION already.
cached() {
  local folder="$cache/$1"
  [[ -f $folder/.version && $(<"$folder/.version") == "$2" ]] && return
  echo "Installing $1"
  rm -rf "$folder.partial"
  mkdir -p "$folder.partial"
  "$3" "$folder.partial"
  echo "$2" >"$folder.partial/.version"
  rm -rf "$folder"
  mv "$folder.partial" "$folder"
}

hash_of() {
  find "$@" -type f | LC_ALL=C sort | xargs cat | sha256sum
}

artemis_version=2.40.0
install_artemis() {
  mvn -B -q "$dependency:copy" -DoutputDirectory="$1" \
    -Dartifact="org.apache.activemq:apache-artemis:$artemis_version:tar.gz:bin"
  tar -xzf "$1"/*.tar.gz -C "$1" --strip-components=1
  rm "$1"/*.tar.gz
}

install_activemq6() {
  mvn -B -q -f test/java/activemq/pom.xml "$dependency:copy-dependencies" -DoutputDirectory="$1"
}

install_java_peers() {
  cp -r test/java/peers/. "$1"
  mvn -B -q -f "$1/pom.xml" compile "$dependency:copy-dependencies"
}

# It is compiled against Node's own headers, which would be too much to ask of every `npm ci`.
install_better_sqlite3() {
  echo '{ "allowScripts": { "better-sqlite3": true } }' >"$1/package.json"
  npm_config_nodedir="$(node -p 'path.resolve(process.execPath, "../..")')" \
    npm install --prefix "$1" --no-audit --no-fund better-sqlite3@12
}

install_packages
cached artemis "$artemis_version" install_artemis
cached activemq6 "$(hash_of test/java/activemq/pom.xml)" install_activemq6
cached java-peers "$(hash_of test/java/peers/pom.xml test/java/peers/src)" install_java_peers
cached better-sqlite3 "12 $(node -p process.versions.modules)" install_better_sqlite3
