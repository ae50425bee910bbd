# skregions: damage is reported with the hint to REINDEX. One overwritten word anywhere crashes or
# hangs nothing, and gives no wrong answer unless corruption was reported first. RBIR_STRAY_WORDS
# words are chosen at random.
use strict;
use warnings;

use List::Util 'min';
use PostgreSQL::Test::Utils;
use Rbir::Node;
use Rbir::Pages;
use Test::More;

my $node = start_node_for_damage();
my $ITEMS_AT = 40;
my $row = 'Table row \(\d+,\d+\)';
my (@cases, @strays);

srand 1;
load_sql($node, 'regions');
sql(
    $node, q{
    CREATE TABLE source AS SELECT id, sample_regions(id) AS regions
    FROM generate_series(1::bigint, 125) AS id;

    -- A sorted run of 100 rows and a list of 25, and no page that is not in use.
    CREATE FUNCTION make_table(tab text) RETURNS text LANGUAGE plpgsql AS $$
    BEGIN
        EXECUTE format('CREATE TABLE %I AS SELECT * FROM source WHERE id <= 100;
                        CREATE INDEX ON %1$I USING skregions (regions) WITH (list_limit = 16);
                        INSERT INTO %1$I SELECT * FROM source WHERE id > 100', tab);
        RETURN pg_relation_filepath(tab || '_regions_idx');
    END $$;

    -- Says 'harmless' or 'reported', or raises an error.
    CREATE FUNCTION try_damaged(tab text) RETURNS text LANGUAGE plpgsql AS $$
    DECLARE
        verify text := format('SELECT skregions_verify(%L)', tab || '_regions_idx');
        compare text := format('SELECT compare_region_scans(%L, n) FROM generate_series(1, 4) n', tab);
        statement text;
        is_reported boolean := false;
    BEGIN
        FOREACH statement IN ARRAY ARRAY[
            verify, compare, format('INSERT INTO %I SELECT source.* FROM source, generate_series(1, 3)', tab),
            verify, compare]
        LOOP
            BEGIN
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

sub tid_of {
    my ($id) = @_;
    return pack 'S3', 0, sql($node, "SELECT ctid FROM source WHERE id = $id") =~ /(\d+),(\d+)/;
}

sub flip_bit {
    my ($kind, $at) = @_;
    return sub { vec($_[0][ (blocks_of($_[0], "regions $kind"))[0] ], 8 * $at, 1) ^= 1 };
}

my ($tid, $other_tid, $unused_tid) = (tid_of(50), tid_of(51), pack 'S3', 0, 1, 999);

for my $kind (@REGION_KINDS) {
    my %faults = (
        'zeroed' => sub { $_[0] = "\0" x length $_[0] },
        'of another run' => sub { substr $_[0], $BODY_AT, 4, pack 'L', 999 },
        'cut short' => sub { substr $_[0], $LOWER_AT, 2, pack 'S', 28 },
        'overfull' => sub { substr $_[0], $COUNT_AT, 4, pack 'L', 70000 }
    );

    for my $fault (sort keys %faults) {
        push @cases,
          [
            "$kind pages $fault",
            qr/Block \d+: the page/,
            sub { $faults{$fault}->($_[0][$_]) for blocks_of($_[0], $kind) },
            $kind ne 'regions map'
          ];
    }
}

# The name, the report, the change, and whether a search must notice too.
push @cases,
  [ 'an empty file', qr/Block 0: .* past the end/, sub { @{ $_[0] } = () }, 1 ],
  [ 'a truncated file', qr/past the end/, sub { splice @{ $_[0] }, 2 }, 1 ],
  [ 'a wrong magic number', qr/magic number/, flip_bit('meta', $ITEMS_AT), 1 ],
  [ 'an unknown version', qr/format version 257, but/, flip_bit('meta', $ITEMS_AT + 5), 1 ],
  [ 'too few extents', qr/out of range/, sub { vec($_[0][0], $ITEMS_AT + 12, 8)-- }, 1 ],
  [ 'a wrong owner', qr/gives the page to another run/, flip_bit('map', $ITEMS_AT + 5) ],
  [ 'a wrong link', qr/a link names a wrong word/, flip_bit('directory', $ITEMS_AT + 8) ],
  [ 'a wrong fence', qr/a fence differs/, flip_bit('posting', $ITEMS_AT + 12) ],
  [ 'a changed posting', qr/$row has other regions/, flip_bit('posting', 120) ],
  [ 'a changed list entry', qr/$row has other regions/, flip_bit('list', 60) ],
  [
    'a row lost',
    qr/$row is missing from the index/,
    sub { replace_bytes($_[0], 'regions row', $tid, $unused_tid) }
  ],
  [
    'a row doubled',
    qr/$row is in the index more than once/,
    sub { replace_bytes($_[0], 'regions row', $other_tid, $tid) }
  ];

# Every field of the meta page and its two runs, then words anywhere.
for my $word (0 .. 4 + 2 * 14) {
    push @strays,
      map { { kind => 'regions meta', at => $ITEMS_AT + 4 * $word, value => $_ } } 0xffffffff, 0, 1, 9;
}
for (1 .. $ENV{RBIR_STRAY_WORDS} // 40) {
    push @strays,
      {
        kind => $REGION_KINDS[ 1 + rand $#REGION_KINDS ],
        value => (0xffffffff, 0, int rand 2**32, int rand 24)[ rand 4 ]
      };
}

sub overwrite_word {
    my ($pages, $case) = @_;
    my @blocks = blocks_of($pages, $case->{kind});
    my $block = $blocks[ rand @blocks ];
    my $used = unpack "\@$LOWER_AT S", $pages->[$block];

    $case->{at} //= $BODY_AT + 4 * int rand(($used - $BODY_AT) / 4);
    $case->{name} = "$case->{kind} page $block, byte $case->{at} set to $case->{value}";
    substr $pages->[$block], $case->{at}, 4, pack 'L', $case->{value};
    return;
}

# The last table's merges fail.
my $stuck = @cases + @strays;
my @files = map { $node->data_dir . "/$_" } split /\n/,
  sql($node, "SELECT make_table('t' || n) FROM generate_series(0, $stuck) n");
$node->stop;
change_pages($files[$_], $cases[$_][2]) for 0 .. $#cases;
for my $number (0 .. $#strays) {
    change_pages($files[ @cases + $number ], sub { overwrite_word($_[0], $strays[$number]) });
}
change_pages($files[$stuck], flip_bit('list', 44));
$node->start;

for my $number (0 .. $#cases) {
    my ($name, $cause, undef, $stops_search) = @{ $cases[$number] };
    my @statements = (
        "SELECT skregions_verify('t${number}_regions_idx')",
        $stops_search ? "SELECT id FROM t$number WHERE regions && sample_regions(1)" : ()
    );
    my $report =
      qr/ERROR:  XX002: index "t${number}_regions_idx"[^\n]*(?:\nDETAIL[^\n]*)?\nHINT:  Rebuild it with REINDEX/;
    my (undef, $output, $errors) = $node->psql(
        'postgres',
        join(";\n",
            'SET enable_seqscan = off', @statements, "REINDEX TABLE t$number", $statements[0]),
        on_error_stop => 0,
        extra_params => [ '-v', 'VERBOSITY=verbose' ]
    );

    is(scalar(grep { /$cause/ } $errors =~ /$report/g) . " $output",
        @statements . ' t', "$name: reported, and mended")
      or diag $errors;
}

my @sizes = map {
    my (undef, undef, $error) = $node->psql('postgres', "INSERT INTO t$stuck TABLE source");

    $error =~ /malformed row/ ? sql($node, "SELECT pg_relation_size('t${stuck}_regions_idx')") : $_;
} 1 .. 4;
is($sizes[3], $sizes[0], 'a merge that fails again and again takes no more room');

my $session = $node->background_psql('postgres', on_error_stop => 0);
my %outcomes;

$session->set_query_timer_restart;
for my $number (0 .. $#strays) {
    my $table = 't' . (@cases + $number);
    my $outcome = $session->query(qq{
        SELECT try_damaged('$table');
        \\if :ERROR \\echo :LAST_ERROR_MESSAGE \\endif
        DELETE FROM $table WHERE id % 2 = 0;
        VACUUM (INDEX_CLEANUP on) $table;});

    $session->{stderr} = '';
    like($outcome, qr/^(harmless|reported)$/, $strays[$number]{name});
    $outcomes{$outcome}++;
}
$session->quit;
cmp_ok(min(@outcomes{qw(harmless reported)}), '>=', 20, 'both outcomes occur');
unlike(slurp_file($node->logfile), qr/terminated by signal|PANIC|TRAP/, 'nothing crashed');

done_testing();
