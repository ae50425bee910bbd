# pg_dump and pg_restore, which run with an empty search_path, and binary COPY.
use strict;
use warnings;

use PostgreSQL::Test::Utils;
use Rbir::Library;
use Rbir::Node;
use Test::More;

my $folder = PostgreSQL::Test::Utils::tempdir();
my $node = start_node('dump');

sql(
    $node, q{
    CREATE SCHEMA "Image search";
    ALTER EXTENSION rbir SET SCHEMA "Image search";
    ALTER ROLE current_user SET search_path = public, "Image search";
}
);
create_library($node);
my $original = describe_library($node);
is(scalar(() = $original =~ /USING skgraph .*\|t$/mg), 5, 'the library has five sound indexes');

$node->command_ok([ 'pg_dump', '-f', "$folder/plain", 'postgres' ], 'plain dump');
$node->command_ok([ 'pg_dump', '-Fc', '-f', "$folder/custom", 'postgres' ], 'custom dump');
like(
    slurp_file("$folder/plain"),
    qr/set_config\('search_path', ''/,
    'a dump empties the search_path'
);

for my $restore (
    [ 'psql', '-Xq', '-v', 'ON_ERROR_STOP=1', '-d', 'postgres', '-f', "$folder/plain" ],
    [ 'pg_restore', '--exit-on-error', '--jobs', 2, '-d', 'postgres', "$folder/custom" ]
  )
{
    $node->safe_psql('template1', 'DROP DATABASE postgres WITH (FORCE); CREATE DATABASE postgres');
    $node->command_ok($restore, "$restore->[0] restores");
    ok(describe_library($node) eq $original, 'the same rows, indexes and answers');
}

sql(
    $node, qq{
    COPY (TABLE parts) TO '$folder/binary' (FORMAT binary);
    TRUNCATE parts;
    COPY parts FROM '$folder/binary' (FORMAT binary);
}
);
ok(describe_library($node) eq $original, 'binary COPY out, and into the indexed table');

done_testing();
