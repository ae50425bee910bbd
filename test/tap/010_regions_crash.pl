# skregions: kill -9 in the middle of inserts, merges, VACUUM and builds, and unlogged tables.
use strict;
use warnings;

use Rbir::Crash;
use Rbir::Node;
use Test::More;

my $node = start_node_for_crashes();
my $runs = "skregions_runs('photos_regions_idx')";

load_sql($node, 'regions');
sql(
    $node, q{
    CREATE TABLE source AS SELECT id, CASE WHEN id % 10 > 0 THEN sample_regions(id) END AS regions
    FROM generate_series(1::bigint, 3000) AS id;
    CREATE TABLE photos AS SELECT * FROM source WHERE id <= 500;
    CREATE INDEX ON photos USING skregions (regions) WITH (list_limit = 16);
}
);

sub indexed_rows {
    return sql($node, "SELECT sum(rows - dead_rows) FROM $runs WHERE merging_into IS NULL");
}

kill_victim(start_victim('SELECT'));
has_sound_regions($node, 'photos', 500, 'a committed build survives without a checkpoint');

kill_at_gate('INSERT INTO photos SELECT * FROM source WHERE id > 500 AND passes_gate(id, 2001)');
is(indexed_rows(), 1800, 'recovery replays the inserts and merges of an unfinished transaction');
has_sound_regions($node, 'photos', 500, 'and scans do not see its rows');

# Without a gate, the kill lands anywhere in an insert or a step of a merge.
for my $attempt (1 .. 2) {
    my $before = indexed_rows();
    my $victim =
      start_victim('INSERT INTO photos SELECT source.* FROM generate_series(1, 1000), source');

    wait_until($node, "SELECT sum(rows) > $before + 2000 FROM $runs");
    kill_victim($victim);
    has_sound_regions($node, 'photos', 500, "killed among merges, attempt $attempt");
    sql($node, 'VACUUM photos');
    is(indexed_rows(), 450, 'VACUUM removes the unfinished rows');
}

# The merge that the crash leaves has its inputs' rows die under it, and inserts finish it. New rows
# take the places of the dead ones in the table, which would bring any forgotten index row to life.
sql(
    $node, q{
    TRUNCATE photos;
    INSERT INTO photos TABLE source;
    REINDEX TABLE photos;
    DELETE FROM photos WHERE id % 3 = 1;
    VACUUM (INDEX_CLEANUP off) photos;
}
);
my $slow_vacuum = q{
    SET vacuum_cost_page_dirty = 0; SET vacuum_cost_page_miss = 1; SET vacuum_cost_delay = 100;
    SET vacuum_cost_limit = 20; VACUUM photos};
my $victim = start_victim($slow_vacuum);
wait_until($node, "SELECT count(*) > 0 FROM $runs WHERE state = 'merging'");
kill_victim($victim);
has_sound_regions($node, 'photos', 2000, 'VACUUM killed while it rewrites a run');
is(sql($node, "SELECT rows FROM $runs WHERE state = 'merging'"), 1800, 'the merge is kept');

sql($node, 'DELETE FROM photos WHERE id % 3 = 2; VACUUM (INDEX_CLEANUP off) photos');
$victim = start_victim($slow_vacuum);
wait_until($node,
    "SELECT phase = 'cleaning up indexes' FROM pg_stat_progress_vacuum WHERE relid = 'photos'::regclass");
kill_victim($victim);
is(sql($node, "SELECT dead_rows FROM $runs WHERE state = 'merging'"),
    900, 'rows die during the merge');
sql($node, 'INSERT INTO photos SELECT -id, regions FROM source WHERE id <= 2000');
is(sql($node, "SELECT dead_rows FROM $runs WHERE rows = 1800 AND state = 'sorted'"),
    900, 'inserts finish it, and those rows stay dead');
has_sound_regions($node, 'photos', 3000, 'and no other row is lost');
sql($node, 'VACUUM photos');
is(sql($node, "SELECT sum(rows), sum(dead_rows) FROM $runs"), '2700|0', 'VACUUM drops them');

my $gated_index =
  'gated_regions_idx ON gated USING skregions (regions) WHERE passes_gate(id, 2001)';
sql($node, 'CREATE TABLE gated AS TABLE source');

kill_at_gate("CREATE INDEX CONCURRENTLY $gated_index");
my (undef, undef, $error) = $node->psql('postgres', "SELECT skregions_verify('gated_regions_idx')");
like($error, qr/is not valid.*REINDEX/s, 'a killed concurrent build leaves an invalid index');
sql($node, 'INSERT INTO gated VALUES (0, sample_regions(0)); REINDEX INDEX gated_regions_idx');
kill_at_gate('REINDEX INDEX gated_regions_idx');
is(
    sql(
        $node,
        "SELECT skregions_verify('gated_regions_idx'), sum(rows) FROM skregions_runs('gated_regions_idx')"
    ),
    't|2701',
    'REINDEX mends it, and a killed one leaves the old index'
);

sql(
    $node, q{
    CREATE UNLOGGED TABLE scratch AS TABLE source LIMIT 500;
    CREATE INDEX ON scratch USING skregions (regions) WITH (list_limit = 16);
}
);
$node->restart;
has_sound_regions($node, 'scratch', 500, 'an unlogged index survives a clean restart');
kill_victim(start_victim('SELECT'));
has_sound_regions($node, 'scratch', 0, 'and is empty after a crash');
sql($node, 'INSERT INTO scratch TABLE source LIMIT 500');
has_sound_regions($node, 'scratch', 500, 'and then takes rows');

done_testing();
