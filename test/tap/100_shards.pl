# The recipe of docs/scaling.md: a coordinator and two shards answer like one table.
use strict;
use warnings FATAL => 'all';

use PostgreSQL::Test::Cluster;
use Test::More;

# An 8 x 8 GIF whose every pixel has a color of its own, drawn from the seed.
my $pixels = unpack('H*', pack('C*', 0 .. 63));
my $picture = qq{
    CREATE FUNCTION picture(seed bigint) RETURNS bytea IMMUTABLE RETURN
        'GIF89a'::bytea || '\\x08000800f60000'
        || (SELECT string_agg(sha512(int8send(seed * 6 + part)), '' ORDER BY part)
            FROM generate_series(0, 5) part)
        || '\\x2c000000000800080000074280${pixels}81003b'};
my $columns = 'id bigint NOT NULL, data bytea, sig bitsignature(photo)';

sub start_node {
    my $node = PostgreSQL::Test::Cluster->new(shift);
    $node->init;
    $node->append_conf('postgresql.conf', "autovacuum = off\ntrack_functions = all");
    $node->start;
    $node->safe_psql('postgres', 'CREATE EXTENSION rbir');
    return $node;
}

my $coordinator = start_node('coordinator');
my @shards = map { start_node("shard$_") } 0, 1;

$coordinator->safe_psql('postgres', qq{
    CREATE EXTENSION postgres_fdw;
    $picture;
    CREATE TABLE images ($columns) PARTITION BY HASH (id)});
for my $number (0, 1) {
    my ($host, $port) = ($shards[$number]->host, $shards[$number]->port);
    $shards[$number]->safe_psql('postgres', qq{
        CREATE TABLE images ($columns, PRIMARY KEY (id));
        CREATE FUNCTION sign_image() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT
            AS 'BEGIN NEW.sig := extract_signature(NEW.data); RETURN NEW; END';
        CREATE TRIGGER sign_image BEFORE INSERT OR UPDATE OF data ON images
            FOR EACH ROW EXECUTE FUNCTION sign_image();
        CREATE INDEX images_sig ON images USING skgraph (sig)});
    $coordinator->safe_psql('postgres', qq{
        CREATE SERVER shard$number FOREIGN DATA WRAPPER postgres_fdw OPTIONS (
            host '$host', port '$port', dbname 'postgres', extensions 'rbir', fetch_size '10',
            batch_size '100', options '-c cursor_tuple_fraction=0');
        CREATE USER MAPPING FOR CURRENT_USER SERVER shard$number;
        CREATE FOREIGN TABLE images$number PARTITION OF images
            FOR VALUES WITH (MODULUS 2, REMAINDER $number)
            SERVER shard$number OPTIONS (table_name 'images')});
}
my $decoded = $coordinator->safe_psql('postgres', q{
    BEGIN;
    INSERT INTO images (id, data)
        SELECT id, CASE WHEN id % 500 <> 0 THEN picture(id) END FROM generate_series(1, 3000) id;
    UPDATE images SET data = picture(-1) WHERE id = 1;
    SELECT coalesce(sum(calls), 0) FROM pg_stat_xact_user_functions
    WHERE funcname = 'extract_signature';
    COMMIT;
    DELETE FROM images WHERE id % 7 = 0;
    CREATE TABLE single AS SELECT id, sig FROM images;
    ANALYZE images});
is($decoded, 0, 'the coordinator decodes no image');
is( $coordinator->safe_psql(
        'postgres', 'SELECT sig = extract_signature(picture(-1)) FROM single WHERE id = 1'),
    't', 'a changed image is signed again');
$_->safe_psql('postgres', 'ANALYZE images') for @shards;
is($coordinator->safe_psql('postgres', 'SELECT count(*), count(sig) FROM single'),
    '2572|2566', 'the shards hold the rows, with their signatures');

my $query = $coordinator->safe_psql('postgres', 'SELECT extract_signature(picture(0))');
my $nearest = "SELECT emd(sig, '$query') FROM images ORDER BY emd(sig, '$query')";

my $plan = $coordinator->safe_psql('postgres', "EXPLAIN (VERBOSE, COSTS OFF) $nearest LIMIT 10");
like($plan, qr/Merge Append/, 'the coordinator merges');
unlike($plan, qr/->  Sort/, 'the coordinator does not sort');
is(scalar(() = $plan =~ /Remote SQL: .* ORDER BY .*<->/g), 2, 'each shard orders its rows');

$coordinator->safe_psql('postgres', "$nearest LIMIT 10");
for my $shard (@shards) {
    ok( $shard->poll_query_until('postgres', q{
            SELECT idx_scan = 1 AND idx_tup_fetch <= 20
            FROM pg_stat_user_indexes WHERE indexrelname = 'images_sig'}),
        $shard->name . ' answered from its index, reading few rows');
}

my %searches = (
    'top 10' => "$nearest LIMIT 10",
    'a late page' => "$nearest OFFSET 900 LIMIT 10",
    'no limit, with NULLs last' => $nearest,
    'a filter' => "SELECT sig <-> '$query' FROM images WHERE id % 50 = 1 ORDER BY 1 LIMIT 10",
    'an image as the query' =>
      'SELECT emd(sig, (SELECT extract_signature(picture(5)))) FROM images ORDER BY 1 LIMIT 10',
    'a radius' => "SELECT id FROM images WHERE emd_within(sig, '$query',
                   (SELECT emd(sig, '$query') FROM single ORDER BY 1 OFFSET 20 LIMIT 1)) ORDER BY id");
for my $name (sort keys %searches) {
    my $expected = $coordinator->safe_psql('postgres', $searches{$name} =~ s/images/single/r);
    cmp_ok($expected =~ tr/\n//, '>=', 9, "$name has rows");
    is($coordinator->safe_psql('postgres', $searches{$name}), $expected, "$name is as in one table");
}

$coordinator->safe_psql('postgres', "ALTER SERVER shard$_ OPTIONS (async_capable 'true')") for 0, 1;
my $at_once = join(' UNION ALL ',
    map { "(SELECT emd(sig, '$query') FROM images$_ ORDER BY 1 LIMIT 10)" } 0, 1);
$at_once = "SELECT * FROM ($at_once OFFSET 0) nearest ORDER BY 1 LIMIT 10";
is(scalar(() = $coordinator->safe_psql('postgres', "EXPLAIN $at_once") =~ /Async Foreign Scan/g),
    2, 'a union asks both shards at once');
is( $coordinator->safe_psql('postgres', $at_once),
    $coordinator->safe_psql('postgres', $searches{'top 10'}),
    'and gets the same answer');

$shards[1]->stop;
my ($status, $rows, $error) = $coordinator->psql('postgres', "$nearest LIMIT 10");
isnt($status, 0, 'a search fails while a shard is down');
is($rows, '', 'it gives no partial answer');
like($error, qr/could not connect to server "shard1"/, 'and it names the shard');

done_testing();
