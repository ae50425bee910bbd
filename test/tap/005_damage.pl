# Each kind of damage is reported, with the hint to REINDEX, which then mends it.
use strict;
use warnings;

use Rbir::Node;
use Rbir::Pages;
use Test::More;

my $node = start_node_for_damage();
my $theta = 0.03125;

# Row 1 has many equals. Scheme copy is its own sketch, so its bytes can be found in the pages.
sql(
    $node, q{
    CREATE TABLE source AS SELECT id, sample('copy', CASE WHEN id > 400 THEN id ELSE 1 END) AS sig
    FROM generate_series(1::bigint, 800) AS id}
);

sub signature_of {
    my ($id) = @_;
    return pack 'H*', sql($node, "SELECT split_part(sig::text, ':', 2) FROM source WHERE id = $id");
}

sub tid_of {
    my ($id) = @_;
    return pack 'S3', 0, sql($node, "SELECT ctid FROM source WHERE id = $id") =~ /(\d+),(\d+)/;
}

sub code_of {
    my ($id) = @_;
    return pack 'Q', $id | 1 << 63;
}

my ($frequent, $single, $other) = map { signature_of($_) } 1, 799, 800;
my ($tid, $other_tid, $unused_tid) = (tid_of(799), tid_of(800), pack 'S3', 0, 1, 999);
my $row = 'Table row \(\d+,\d+\)';
my @cases;

# Damage that any scan and any insert must notice, if it reads such pages.
my %unread_by = (
    directory => qr/emd_within/,
    sketch => qr/emd_within/,
    signature => qr/ORDER BY/,
    slice => qr/ORDER BY/
);
for my $kind (@KINDS) {
    my %faults = (
        'zeroed' => sub { $_[0] = "\0" x length $_[0] },
        'of an unknown kind' => sub { substr $_[0], $KIND_AT, 2, pack 'S', 0x5399 },
        'of an unknown scheme' => sub { substr $_[0], $SCHEME_AT, 2, pack 'S', 999 },
        'cut short' => sub { substr $_[0], $LOWER_AT, 2, pack 'S', 28 },
        $kind eq 'meta' ? () : ('overfull' => sub { substr $_[0], $COUNT_AT, 4, pack 'L', 70000 })
    );

    for my $fault (sort keys %faults) {
        push @cases,
          {
            name => "$kind pages $fault",
            stops_all => 1,
            unread_by => $unread_by{$kind},
            report => qr/Block \d+: the page/,
            change => sub { $faults{$fault}->($_[0][$_]) for blocks_of($_[0], $kind) }
          };
    }
}
push @cases,
  {
    name => 'an empty file',
    stops_all => 1,
    report => qr/Block 0: .* past the end/,
    change => sub { @{ $_[0] } = () }
  },
  {
    name => 'a truncated file',
    stops_all => 1,
    report => qr/past the end/,
    change => sub { splice @{ $_[0] }, 2 }
  },
  {
    name => 'a wrong magic number',
    stops_all => 1,
    report => qr/magic number/,
    change => sub { substr $_[0][0], $BODY_AT, 4, 'JUNK' }
  },
  {
    name => 'an unknown version',
    stops_all => 1,
    report => qr/format version 999, but/,
    change => sub { substr $_[0][0], $BODY_AT + 4, 4, pack 'L', 999 }
  };

# Damage that leaves every page well-formed.
push @cases,
  {
    name => 'swapped sketch pages',
    report => qr/belongs to another cluster/,
    change => sub {
        my @ends = (blocks_of($_[0], 'sketch'))[ 0, -1 ];
        @{ $_[0] }[@ends] = @{ $_[0] }[ reverse @ends ];
    }
  },
  {
    name => 'a row lost',
    report => qr/$row is missing from the index/,
    change => sub { replace_bytes($_[0], 'sketch', $tid, $unused_tid) }
  },
  {
    name => 'a row doubled',
    report => qr/$row is in the index more than once/,
    change => sub { replace_bytes($_[0], 'sketch', $other_tid, $tid) }
  },
  {
    name => 'a slot lost',
    report => qr/$row has lost its signature/,
    change => sub { replace_bytes($_[0], 'signature', $tid, $unused_tid) }
  },
  {
    name => 'a changed signature',
    report => qr/$row has a sketch that does not match/,
    change => sub { replace_bytes($_[0], 'signature', $single, $other) }
  },
  {
    name => 'swapped slice groups',
    report => qr/out of place among the slice groups/,
    change => sub {
        my @ends = (blocks_of($_[0], 'slice'))[ 0, -1 ];
        @{ $_[0] }[@ends] = @{ $_[0] }[ reverse @ends ];
    }
  },
  {
    name => 'a bit flipped in a slice',
    report => qr/$row is not in the bit slices/,
    change => sub { vec($_[0][ (blocks_of($_[0], 'slice'))[0] + 3 ], 8 * 4096, 1) ^= 1 }
  },
  {
    name => 'a slice group lost',
    report => qr/$row is not in the bit slices/,
    change => sub { substr $_[0][ (blocks_of($_[0], 'slice'))[-1] ], $BODY_AT + 4, 4, pack 'L', 0 }
  },
  {
    name => 'radii too small',
    options => ', clustering = paper',
    report => qr/$row lies outside its cluster's radius/,
    change => sub { replace_bytes($_[0], 'meta', pack('d', $theta), pack 'd', $theta / 2) }
  },
  {
    name => 'bounds moved',
    report => qr/$row lies outside its cluster's bounds/,
    change => sub { replace_bytes($_[0], 'directory', substr($frequent, 0, 8), 'JUNKJUNK') }
  },
  {
    name => 'a changed code',
    columns => 'id, sig',
    report => qr/$row has other filter values in the index/,
    change => sub { replace_bytes($_[0], 'sketch', code_of(30), code_of(31)) }
  },
  {
    name => 'a code moved',
    columns => 'id, sig',
    report => qr/$row lies outside its cluster's ranges/,
    change => sub { replace_bytes($_[0], 'sketch', code_of(30), code_of(700)) }
  },
  {
    name => 'a changed table',
    report => qr/$row has another signature in the index/,
    in_table => 1,
    change => sub { replace_bytes($_[0], undef, $single, $other) }
  };

for my $number (0 .. $#cases) {
    my $case = $cases[$number];
    my $table = $case->{table} = "photos$number";
    my ($columns, $options) = ($case->{columns} // 'sig', $case->{options} // '');

    sql($node,
        "CREATE TABLE $table AS TABLE source; CREATE INDEX ${table}_sig_idx ON $table USING skgraph ($columns) WITH (theta = $theta$options)"
    );
    $case->{file} = file_of($node, $case->{in_table} ? $table : "${table}_sig_idx");
}
$node->stop;
change_pages($_->{file}, $_->{change}) for @cases;
$node->start;

for my $case (@cases) {
    my $table = $case->{table};
    my @statements = ("SELECT skgraph_verify('${table}_sig_idx')");
    my $report =
      qr/ERROR:  XX002: index "${table}_sig_idx"[^\n]*(?:\nDETAIL[^\n]*)?\nHINT:  Rebuild it with REINDEX/;

    push @statements,
      "SELECT id FROM $table ORDER BY sig <-> sample('copy', 1) LIMIT 10",
      "SELECT id FROM $table WHERE emd_within(sig, sample('copy', 1), 0.1)",
      "INSERT INTO $table TABLE source"
      if $case->{stops_all};
    @statements = grep { !/$case->{unread_by}/ } @statements if $case->{unread_by};
    my (undef, undef, $errors) = $node->psql(
        'postgres',
        join(";\n", 'SET enable_seqscan = off', @statements),
        on_error_stop => 0,
        extra_params => [ '-v', 'VERBOSITY=verbose' ]
    );

    is(
        scalar(grep { /$case->{report}/ } $errors =~ /$report/g),
        scalar @statements,
        "$case->{name}: reported"
    )or diag $errors;
    sql($node, "REINDEX INDEX ${table}_sig_idx");
    is_sound($node, $table, 'copy', 800, "$case->{name}: mended");
}

done_testing();
