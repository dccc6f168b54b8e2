name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  checks:
    name: .ci/run on Debian 12
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    container:
      image: debian:12
      # Tests make namespaces, open perf events and leave orphans.
      options: --privileged --init
    steps:
      # Without git, the checkout would not be a clone.
      - run: apt-get update && apt-get install --yes ca-certificates git
      - uses: actions/checkout@v4
      - run: .ci/run

  readme:
    name: The README's commands on ${{ matrix.suite }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        suite: [bookworm, trixie]
    steps:
      - uses: actions/checkout@v4
      # Ubuntu's defaults keep an ordinary user from perf events and user namespaces.
      - run: sudo sysctl kernel.perf_event_paranoid=2 kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/debian-root ${{ matrix.suite }}
