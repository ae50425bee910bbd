# A standby answers like its primary, while it replays and once promoted, and replay yields the
# very pages that the primary has.
use strict;
use warnings;

use Rbir::Node;
use Rbir::Workload;
use Test::More;

my $primary = start_node(
    'primary',
    allows_streaming => 1,
    settings => [ 'wal_consistency_checking = generic', 'autovacuum = off', 'wal_keep_size = 1GB' ]
);
load_sql($primary, $_) for qw(regions workload);
$primary->backup('base');

my $standby = PostgreSQL::Test::Cluster->new('standby');
$standby->init_from_backup($primary, 'base', has_streaming => 1);
$standby->append_conf('postgresql.conf',
    "hot_standby_feedback = on\nmax_standby_streaming_delay = -1");
$standby->start;

sub answers_alike {
    my ($scheme, $name) = @_;
    my $questions = qq{
        SET enable_seqscan = off;
        SELECT count(*) FROM photos;
        SELECT * FROM skgraph_clusters('photos_sig_idx');
        SELECT * FROM skgraph_edges('photos_sig_idx');
        SELECT * FROM skregions_runs('photos_regions_idx');
        SELECT id FROM photos ORDER BY sig <-> sample('$scheme', 1);
        SELECT id FROM photos WHERE id % 5 = 1 ORDER BY sig <-> sample('$scheme', 1);
        SELECT * FROM skgraph_health('photos_filter_idx');
        SET skgraph.search = graph;
        SET skgraph.probes = 2;
        SELECT id FROM photos ORDER BY sig <-> sample('$scheme', 1) LIMIT 20;
        SET skgraph.search = paper;
        SELECT id FROM photos ORDER BY sig <-> sample('$scheme', 1) LIMIT 20;
    };

    $primary->wait_for_catchup($standby);
    my $expected = sql($primary, $questions);
    ok(sql($standby, $questions) eq $expected, "$name: the same answers");
    is_sound(
        $standby, 'photos', $scheme,
        $expected =~ /^(\d+)/,
        "$name: the standby's index is sound"
    );
    has_sound_regions($standby, 'photos', $expected =~ /^(\d+)/, "$name: and that of the regions");
    return;
}

for my $kind ([ 'photo', 'balanced' ], [ 'copy', 'balanced' ], [ 'paper', 'paper' ]) {
    my ($scheme, $clustering) = @$kind;
    my $load = Rbir::Workload->new;

    sql($primary, "CALL start_afresh('$clustering')");
    $primary->wait_for_catchup($standby);
    $load->start_writers($primary, $scheme);
    $load->start_readers($standby, $scheme);
    $load->wait_for(writer1 => 25, writer2 => 25, vacuum => 2, reader => 4, checker => 2);
    $load->stop;
    is($load->errors, '', "$scheme, $clustering: scans are exact during replay");
    wait_until($primary,
        "SELECT count(*) = 0 FROM pg_stat_activity WHERE application_name ~ '^(writer|vacuum)'");
    answers_alike($scheme, "$scheme, $clustering, grown");

    sql($primary, 'REINDEX TABLE CONCURRENTLY photos');
    answers_alike($scheme, "$scheme, $clustering, rebuilt");
}

sql(
    $primary, q{
    CREATE UNLOGGED TABLE scratch AS SELECT id, sig, regions FROM photos;
    CREATE INDEX ON scratch USING skgraph (sig);
    CREATE INDEX ON scratch USING skregions (regions);
}
);
$primary->wait_for_catchup($standby);
my (undef, undef, $error) = $standby->psql('postgres', "SELECT skgraph_verify('scratch_sig_idx')");
like($error, qr/cannot access unlogged indexes during recovery/, 'an unlogged index is refused');

$standby->promote;
is(
    sql(
        $standby,
        "SELECT write_batch(1, 'paper') > 0; SELECT check_ledger('paper'), skgraph_verify('photos_sig_idx'),
         skregions_verify('photos_regions_idx')"
    ),
    "t\nt|t|t",
    'the promoted server takes rows'
);
sql($standby,
    "INSERT INTO scratch SELECT id, sample('copy', id), sample_regions(id) FROM generate_series(1, 500) AS id"
);
is_sound($standby, 'scratch', 'copy', 500, 'also into the unlogged index');
has_sound_regions($standby, 'scratch', 500, 'and into that of the regions');

done_testing();
