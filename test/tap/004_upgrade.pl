# pg_upgrade carries index files to a later major version, where they work without REINDEX.
use strict;
use warnings;

use File::Basename;
use PostgreSQL::Test::Utils;
use Rbir::Library;
use Rbir::Node;
use Test::More;

my $old_bindir = $ENV{RBIR_OLD_BINDIR}
  or plan skip_all => 'RBIR_OLD_BINDIR names no earlier server that has rbir';

# Versions differ in their defaults for these.
my @alike = ('--data-checksums', '--encoding=UTF8', '--locale=C');
my $old = start_node('old', install_path => dirname($old_bindir), extra => \@alike);
my $new = PostgreSQL::Test::Cluster->new('new');
$new->init(extra => \@alike);

# A minor release may mark every column with an option that earlier releases of a later major
# version refuse. No table at all can be upgraded between such a pair.
my $marks = sql($old, q{
    CREATE TABLE probe (id integer);
    SELECT array_to_string(attoptions, ',') FROM pg_attribute
    WHERE attrelid = 'probe'::regclass AND attname = 'id'});
if ($marks) {
    $new->start;
    my $is_refused =
      $new->psql('postgres', "CREATE TEMP TABLE probe (id integer); ALTER TABLE probe ALTER id SET ($marks)");
    $new->stop;
    plan skip_all => "the new server refuses the old one's column option $marks" if $is_refused;
}
cmp_ok($old->pg_version->major, '<', $new->pg_version->major, 'the versions differ');

create_library($old);
my $original = describe_library($old);
$old->stop;

my ($output, $errors) = run_command([
    'pg_upgrade', '--no-sync', '--socketdir', $new->host,
    '--old-bindir', $old_bindir, '--old-datadir', $old->data_dir, '--old-port', $old->port,
    '--new-datadir', $new->data_dir, '--new-port', $new->port
]);
like($output . $errors, qr/Upgrade Complete/, 'pg_upgrade')
  or diag map { slurp_file($_) } glob $new->data_dir . '/pg_upgrade_output.d/*/log/*dump*.log';
$new->start;
ok(describe_library($new) eq $original, 'the same rows, indexes and answers');

sql(
    $new, q{
    DELETE FROM images WHERE id <= 100;
    VACUUM images;
    INSERT INTO images SELECT id, tiny_gif(id) FROM generate_series(401, 800) AS id;
}
);
is_sound($new, 'images', 'photo', 700, 'the upgraded index takes deletes, VACUUM and splits');

done_testing();
