# One server, and ways to kill a session of it in the middle of a statement.
package Rbir::Crash;

use strict;
use warnings;

use Exporter 'import';
use Rbir::Node;

our @EXPORT = qw(start_node_for_crashes start_victim kill_victim kill_at_gate);

my $node;

sub start_node_for_crashes {
    $node = start_node('crash', settings => [ 'shared_buffers = 1MB', 'autovacuum = off' ]);

    # Waits at the row of this id for as long as the gate is shut.
    sql(
        $node, q{
        CREATE FUNCTION passes_gate(id bigint, gate bigint) RETURNS boolean LANGUAGE sql IMMUTABLE
            AS 'SELECT id <> gate OR pg_advisory_xact_lock_shared(1) IS NOT NULL';
    }
    );
    return $node;
}

sub start_victim {
    my ($statements) = @_;
    my $session = $node->background_psql('postgres', on_error_stop => 0);

    $session->query_until(qr/started/,
        "SET application_name = victim;\n\\echo started\n$statements;\n");
    return $session;
}

# A commit first flushes the WAL of the victim's unfinished work, so that recovery replays it.
sub kill_victim {
    my (@sessions) = @_;

    sql($node, 'CREATE TABLE flushed (); DROP TABLE flushed');
    crash($node, 'victim');
    $_->{run}->kill_kill for @sessions;
    return;
}

sub kill_at_gate {
    my ($statements) = @_;
    my $keeper = $node->background_psql('postgres');

    $keeper->query_safe('SELECT pg_advisory_lock(1)');
    my $victim = start_victim($statements);
    wait_until($node,
        "SELECT count(*) = 1 FROM pg_locks WHERE locktype = 'advisory' AND NOT granted");
    kill_victim($victim, $keeper);
    return;
}

1;
