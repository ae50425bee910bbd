# kill -9 in the middle of inserts, splits, VACUUM and builds, and what becomes of unlogged tables.
use strict;
use warnings;

use Rbir::Crash;
use Rbir::Node;
use Test::More;

my $node = start_node_for_crashes();

sql(
    $node, q{
    CREATE TABLE source AS
        SELECT id, CASE WHEN id % 10 > 0 THEN sample('copy', id) END AS sig
        FROM generate_series(1::bigint, 6000) AS id;
}
);

sub indexed_rows {
    return sql($node, "SELECT sum(members) FROM skgraph_clusters('photos_sig_idx')");
}

sql(
    $node, q{
    CREATE TABLE photos AS SELECT * FROM source WHERE id <= 1000;
    CREATE INDEX ON photos USING skgraph (sig);
}
);
kill_victim(start_victim('SELECT'));
is_sound($node, 'photos', 'copy', 1000, 'a committed build survives without a checkpoint');

kill_at_gate('INSERT INTO photos SELECT * FROM source WHERE id > 1000 AND passes_gate(id, 4001)');
is(indexed_rows(), 4000, 'recovery replays the inserts and splits of an unfinished transaction');
is_sound($node, 'photos', 'copy', 1000, 'and scans do not see its rows');

# Without a gate, the kill lands anywhere in an insert or a split.
for my $attempt (1 .. 3) {
    my $before = indexed_rows();
    my $victim =
      start_victim('INSERT INTO photos SELECT source.* FROM generate_series(1, 1000), source');

    wait_until($node,
        "SELECT sum(members) > $before + 1000 FROM skgraph_clusters('photos_sig_idx')");
    kill_victim($victim);
    is_sound($node, 'photos', 'copy', 1000, "killed while clusters split, attempt $attempt");
    sql($node, 'VACUUM photos');
    is(indexed_rows(), 1000, 'VACUUM removes the unfinished rows');
}

# VACUUM removes sketch rows first and then frees their slots. After each crash, new rows take the
# places of the dead ones in the table, which would bring any forgotten index row to life.
for my $stage ([ 'sketch rows', '< 6000' ], [ 'slots', '= 3000' ]) {
    my ($name, $condition) = @$stage;

    sql(
        $node, q{
        TRUNCATE photos;
        INSERT INTO photos TABLE source;
        DELETE FROM photos WHERE id % 2 = 1;
        VACUUM (INDEX_CLEANUP off) photos;
    }
    );
    my $victim =
      start_victim('SET vacuum_cost_delay = 10; SET vacuum_cost_limit = 1; VACUUM photos');
    wait_until(
        $node, qq{
        SELECT (SELECT sum(members) $condition FROM skgraph_clusters('photos_sig_idx'))
        FROM pg_stat_progress_vacuum WHERE phase = 'vacuuming indexes'}
    );
    kill_victim($victim);
    is_sound($node, 'photos', 'copy', 3000, "VACUUM killed while removing $name");
    sql(
        $node, q{
        INSERT INTO photos SELECT -id, sample('copy', -id) FROM generate_series(1, 2000) AS id;
        VACUUM photos;
        INSERT INTO photos SELECT -id, sample('copy', -id) FROM generate_series(2001, 5000) AS id;
    }
    );
    is_sound($node, 'photos', 'copy', 8000, 'the next VACUUM finishes its work');
    is(indexed_rows(), 8000, 'and leaves no dead row');
}

# The first empty cluster shows that a merge is under way. Its epoch then stays open.
sql($node,
    'TRUNCATE photos; INSERT INTO photos TABLE source; DELETE FROM photos WHERE id % 10 <> 1');
my $merger = start_victim('SET vacuum_cost_delay = 5; SET vacuum_cost_limit = 1; VACUUM photos');
wait_until($node,
    "SELECT count(*) > 10 FROM skgraph_clusters('photos_sig_idx') WHERE members = 0");
kill_victim($merger);
is_sound($node, 'photos', 'copy', 600, 'VACUUM killed while merging clusters');
sql($node, 'INSERT INTO photos SELECT * FROM source WHERE id % 10 = 2; VACUUM photos');
is_sound($node, 'photos', 'copy', 1200, 'and after the next');

my $gated_index = 'gated_sig_idx ON gated USING skgraph (sig) WHERE passes_gate(id, 5001)';
sql($node, 'CREATE TABLE gated AS TABLE source');

kill_at_gate("CREATE INDEX $gated_index");
is(sql($node, "SELECT to_regclass('gated_sig_idx')"), '', 'a killed build leaves no index');

kill_at_gate("CREATE INDEX CONCURRENTLY $gated_index");
my (undef, undef, $error) = $node->psql('postgres', "SELECT skgraph_verify('gated_sig_idx')");
like($error, qr/is not valid.*REINDEX/s, 'a killed concurrent build leaves an invalid index');
is(
    sql(
        $node, q{
    INSERT INTO gated VALUES (0, sample('copy', 0));
    REINDEX INDEX gated_sig_idx;
    SELECT skgraph_verify('gated_sig_idx'), sum(members) FROM skgraph_clusters('gated_sig_idx');
}
    ),
    't|6001',
    'which REINDEX mends'
);

kill_at_gate('REINDEX INDEX gated_sig_idx');
is(sql($node, "SELECT skgraph_verify('gated_sig_idx')"),
    't', 'a killed REINDEX leaves the old index');

sql(
    $node, q{
    CREATE UNLOGGED TABLE scratch AS TABLE source;
    CREATE INDEX ON scratch USING skgraph (sig) WITH (clustering = 'paper', theta = 0.25);
}
);
$node->restart;
is_sound($node, 'scratch', 'copy', 6000, 'an unlogged index survives a clean restart');
sql($node, 'REINDEX INDEX scratch_sig_idx');
kill_victim(start_victim('SELECT'));
is_sound($node, 'scratch', 'copy', 0, 'and is empty after a crash');
sql($node, 'INSERT INTO scratch TABLE source');
is_sound($node, 'scratch', 'copy', 6000, 'and then takes rows');
is(sql($node, "SELECT radius FROM skgraph_clusters('scratch_sig_idx') WHERE cluster = 0"),
    0.25, 'with its options');

# Pages reach the log or the file part by part, and the rest of them at the end.
for my $level ('minimal', 'replica') {
    $node->append_conf('postgresql.conf',
        "wal_level = $level\nmax_wal_senders = 0\nwal_skip_threshold = 0");
    $node->restart;
    sql(
        $node, qq{
        CREATE TABLE $level WITH (parallel_workers = 1) AS TABLE source;
        SET maintenance_work_mem = '1MB';
        CREATE INDEX ON $level USING skgraph (sig);
    }
    );
    kill_victim(start_victim('SELECT'));
    is_sound($node, $level, 'copy', 6000, "a parallel build survives under wal_level = $level");
}

done_testing();
