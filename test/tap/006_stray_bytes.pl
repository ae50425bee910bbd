# One overwritten word anywhere in an index crashes or hangs nothing, and gives no wrong answer
# unless corruption was reported first. RBIR_STRAY_WORDS words are chosen at random.
use strict;
use warnings;

use List::Util 'min';
use PostgreSQL::Test::Utils;
use Rbir::Node;
use Rbir::Pages;
use Test::More;

my $node = start_node_for_damage();
my @cases;

srand 1;

# A page's own fields come first. A link among them is cut, or led to a page that a writer holds.
for my $kind (@KINDS) {
    for my $word (0 .. ($kind eq 'meta' ? 56 : 7)) {
        push @cases,
          map { { kind => $kind, scheme => 'copy', at => $BODY_AT + 4 * $word, value => $_ } }
          'none', 'sketch';
    }
}
for my $number (1 .. $ENV{RBIR_STRAY_WORDS} // 80) {
    my $scheme = $SCHEMES[ $number % @SCHEMES ];
    my @kinds = grep { $_ ne 'slice' || $scheme eq 'copy' } @KINDS;

    push @cases,
      {
        kind => $kinds[ 1 + rand $#kinds ],
        scheme => $scheme,
        value => ('none', 'zero', 'random', @kinds)[ rand 3 + @kinds ]
      };
}

sql(
    $node, q{
    CREATE TABLE source AS
        SELECT id, scheme, CASE WHEN id % 10 > 0 THEN sample(scheme, id) END AS sig
        FROM unnest('{photo,paper,copy,color}'::text[]) AS scheme, generate_series(1::bigint, 400) AS id;

    -- Says 'harmless' or 'reported', or raises an error.
    CREATE FUNCTION try_damaged(tab text, scheme text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        verify text := format('SELECT skgraph_verify(%L)', tab || '_sig_idx');
        compare text := format('SELECT compare_all_scans(%L, %L)', tab, sample(scheme, 1));
        nearest text := format('SELECT id FROM %I ORDER BY sig <-> %L', tab, sample(scheme, 1));
        statement text;
        is_reported boolean := false;
    BEGIN
        FOREACH statement IN ARRAY ARRAY[
            verify, compare,
            format('SELECT FROM skgraph_clusters(%L), skgraph_edges(%1$L)', tab || '_sig_idx'),
            'SET LOCAL skgraph.search = paper; ' || nearest,
            'SET LOCAL skgraph.search = graph; SET LOCAL skgraph.probes = 1; ' || nearest,
            'RESET skgraph.search',
            format('INSERT INTO %I SELECT -id, sig FROM source WHERE scheme = %L', tab, scheme),
            verify, compare]
        LOOP
            BEGIN
                SET LOCAL enable_seqscan = off;
                EXECUTE statement;
            EXCEPTION WHEN OTHERS THEN
                IF SQLSTATE = 'XX002' THEN
                    is_reported := true;
                ELSIF NOT is_reported THEN
                    RAISE;
                END IF;
            END;
        END LOOP;
        RETURN CASE WHEN is_reported THEN 'reported' ELSE 'harmless' END;
    END $$;
}
);
my @files = split /\n/, sql(
    $node,
    join '',
    map { qq{
    CREATE TABLE t$_ AS SELECT id, sig FROM source WHERE scheme = '$cases[$_]{scheme}';
    CREATE INDEX ON t$_ USING skgraph (sig);
    DELETE FROM t$_ WHERE id % 7 = 0;
    SELECT pg_relation_filepath('t${_}_sig_idx');} } 0 .. $#cases
);

sub overwrite_word {
    my ($pages, $case) = @_;
    my @blocks = blocks_of($pages, $case->{kind});
    my $block = $blocks[ rand @blocks ];
    my $used = unpack "\@$LOWER_AT S", $pages->[$block];
    my %numbers = (none => 0xffffffff, zero => 0, random => int rand 2**32);
    my $value = $numbers{ $case->{value} } // (blocks_of($pages, $case->{value}))[-1];

    $case->{at} //= $BODY_AT + 4 * int rand(($used - $BODY_AT) / 4);
    $case->{name} =
      "$case->{scheme}, $case->{kind} page $block, byte $case->{at} set to $case->{value}";
    substr $pages->[$block], $case->{at}, 4, pack 'L', $value;
    return;
}

$node->stop;
for my $number (0 .. $#cases) {
    change_pages($node->data_dir . "/$files[$number]",
        sub { overwrite_word($_[0], $cases[$number]) });
}
$node->start;

my $session = $node->background_psql('postgres', on_error_stop => 0);
my %outcomes;

$session->set_query_timer_restart;
for my $number (0 .. $#cases) {
    my $case = $cases[$number];

    my $outcome = $session->query(qq{
        SELECT try_damaged('t$number', '$case->{scheme}');
        \\if :ERROR \\echo :LAST_ERROR_MESSAGE \\endif
        VACUUM (INDEX_CLEANUP on) t$number;});
    $session->{stderr} = '';
    like($outcome, qr/^(harmless|reported)$/, $case->{name});
    $outcomes{$outcome}++;
}
$session->quit;
cmp_ok(min(@outcomes{qw(harmless reported)}), '>=', 20, 'both outcomes occur');
unlike(slurp_file($node->logfile), qr/terminated by signal|PANIC|TRAP/, 'nothing crashed');

done_testing();
