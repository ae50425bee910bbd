# Indexes grow from empty under two writers and VACUUM, through crashes, while readers compare them
# with sequential scans. RBIR_SOAK_SECONDS makes it go on for longer, RBIR_SOAK_SEED varies it.
use strict;
use warnings;

use Rbir::Node;
use Rbir::Pages;
use Rbir::Workload;
use Test::More;
use Time::HiRes qw(sleep);

my $end = time + ($ENV{RBIR_SOAK_SECONDS} // 0);
my @kinds = ((map { [ $_, 'balanced' ] } @SCHEMES), [ 'paper', 'paper' ]);
my %totals;

srand($ENV{RBIR_SOAK_SEED} // 1);

# So few buffers that a crash finds some changed pages written and others not.
my $node = start_node('soak', settings => [ 'shared_buffers = 1MB', 'wal_level = replica' ]);
load_sql($node, $_) for qw(regions workload);

sub run_until_crash {
    my ($scheme, $name) = @_;
    my $load = Rbir::Workload->new;

    $load->start_writers($node, $scheme);
    $load->start_readers($node, $scheme);
    $load->wait_for(writer1 => 10, writer2 => 10, vacuum => 1, reader => 2, checker => 1);
    sleep rand 0.2;
    my $victim = (qw(writer1 writer2 vacuum))[ rand 3 ];
    crash($node, $victim) unless $load->errors;
    $load->stop;
    is($load->errors, '', "$name: no wrong result, deadlock or other error") or return 0;

    my @confirmed = map { ($load->results("writer$_"))[-1] } 1, 2;
    $totals{crashes}++;
    $totals{$_} += () = $load->results($_) for qw(writer1 writer2 vacuum reader checker);
    return is(
        sql(
            $node, qq{
            SELECT bool_and(batch >= (ARRAY[$confirmed[0], $confirmed[1]])[writer]),
                   check_ledger('$scheme'),
                   skgraph_verify('photos_sig_idx') AND skgraph_verify('photos_filter_idx'),
                   skregions_verify('photos_regions_idx')
            FROM ledger}
        ),
        't|t|t|t',
        "$name: every confirmed commit is in the indexes after a crash"
    );
}

# Twice the number of times that VACUUM has moved rows.
sub epoch_of {
    my ($index) = @_;

    sql($node, 'CHECKPOINT');
    return unpack "\@$COUNT_AT L", PostgreSQL::Test::Utils::slurp_file(file_of($node, $index));
}

LIFE: for (my $life = 0; $life < @kinds || time < $end; $life++) {
    my ($scheme, $clustering) = @{ $kinds[ $life % @kinds ] };
    my $crashes = $life < @kinds ? 2 : 2 + int rand 10;

    sql($node, "CALL start_afresh('$clustering')");
    for my $crash (1 .. $crashes) {
        run_until_crash($scheme, "index $life ($scheme, $clustering), run $crash") or last LIFE;
        last if $life >= @kinds && time >= $end;
    }
    $totals{indexes}++;
    $totals{epochs} += epoch_of('photos_sig_idx');
    $totals{clusters} += sql($node, "SELECT count(*) FROM skgraph_clusters('photos_sig_idx')");
}
note join ', ', map { "$_ $totals{$_}" } sort keys %totals;
cmp_ok($totals{epochs}, '>', 0, 'VACUUM has merged pages');

unlike(
    PostgreSQL::Test::Utils::slurp_file($node->logfile),
    qr/deadlock|PANIC|TRAP|terminated by signal (?!9)/,
    'the server failed only when killed'
);
done_testing();
