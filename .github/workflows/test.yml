name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    name: PostgreSQL ${{ matrix.postgresql }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        postgresql: [15, 16, 17, 18]
    env:
      PG_VERSION: ${{ matrix.postgresql }}
      PG_CONFIG: /usr/lib/postgresql/${{ matrix.postgresql }}/bin/pg_config
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # The upgrade test builds the last release.
      - uses: mamba-org/setup-micromamba@v2
      - name: Install PostgreSQL
        run: |
          sudo /usr/share/postgresql-common/pgdg/apt.postgresql.org.sh -y
          sudo apt-get install -y "postgresql-$PG_VERSION" "postgresql-server-dev-$PG_VERSION" \
            "postgresql-$PG_VERSION-pgvector"
      - name: Run every test
        if: matrix.postgresql == 18
        run: tools/test
      - name: Run the tests that depend on the server
        if: matrix.postgresql != 18
        run: tools/test server
