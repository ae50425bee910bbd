# Servers with rbir and the functions of helpers.sql, and ways to crash them.
package Rbir::Node;

use strict;
use warnings;

use Exporter 'import';
use PostgreSQL::Test::Cluster;
use PostgreSQL::Test::Utils;
use Test::More;

our @EXPORT = qw(@SCHEMES start_node sql load_sql wait_until crash is_sound has_sound_regions);
our @SCHEMES = qw(photo paper copy color);

# The options are settings, for postgresql.conf, and those of PostgreSQL::Test::Cluster's new()
# and init().
sub start_node {
    my ($name, %options) = @_;
    my $node = PostgreSQL::Test::Cluster->new($name, install_path => $options{install_path});

    $node->init(%options);
    $node->append_conf(
        'postgresql.conf',join "\n",
        'restart_after_crash = on',
        'log_statement = none',
        'jit = off',
        'client_min_messages = warning',
        @{ $options{settings} // [] }
    );
    $node->start;
    sql($node, 'CREATE EXTENSION rbir');
    load_sql($node, 'helpers');
    return $node;
}

sub sql {
    my ($node, $statements) = @_;
    return $node->safe_psql('postgres', $statements);
}

sub load_sql {
    my ($node, $name) = @_;
    return sql($node, slurp_file("test/tap/lib/$name.sql"));
}

sub wait_until {
    my ($node, $query) = @_;
    $node->poll_query_until('postgres', $query) or die "timed out waiting for: $query";
    return;
}

# Sends SIGKILL to the session of this application_name. The server then drops its shared memory,
# with every page and WAL record not yet written, and recovers.
sub crash {
    my ($node, $application) = @_;
    my $pid =
      sql($node, "SELECT pid FROM pg_stat_activity WHERE application_name = '$application' AND leader_pid IS NULL");
    my $log_offset = -s $node->logfile;

    die "no single session is named $application" unless $pid =~ /^\d+$/ && kill 'KILL', $pid;
    $node->wait_for_log(qr/terminated by signal 9.*ready to accept connections/s, $log_offset);
    return;
}

# The index of a table (id, sig) verifies, and gives its rows as a sequential scan does.
sub is_sound {
    my ($node, $table, $scheme, $rows, $name) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my (undef, $output, $errors) = $node->psql('postgres',
        "SELECT skgraph_verify('${table}_sig_idx'), compare_all_scans('$table', sample('$scheme', 1))"
    );

    return is($output . $errors, "t|$rows", $name);
}

# The index of a table (id, regions) verifies, and gives the rows that a sequential scan does. Those
# are most of the table's, if it has any.
sub has_sound_regions {
    my ($node, $table, $rows, $name) = @_;
    local $Test::Builder::Level = $Test::Builder::Level + 1;
    my (undef, $output, $errors) = $node->psql(
        'postgres', qq{
        SELECT skregions_verify('${table}_regions_idx'),
               compare_all_region_scans('$table') BETWEEN count(regions) / 2 AND count(regions), count(*)
        FROM $table}
    );

    return is($output . $errors, "t|t|$rows", $name);
}

1;
