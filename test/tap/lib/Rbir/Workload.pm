# Sessions that each repeat one statement in the background until they are stopped or fail.
package Rbir::Workload;

use strict;
use warnings;

use IPC::Run;
use PostgreSQL::Test::Utils;
use Time::HiRes qw(sleep time);

sub new {
    my ($class) = @_;
    return bless { folder => PostgreSQL::Test::Utils::tempdir(), sessions => {} }, $class;
}

# The session's random() is seeded from Perl's. The options are a setup and a rest in seconds.
sub repeat {
    my ($self, $node, $name, $statement, %options) = @_;
    my $path = "$self->{folder}/$name";

    append_to_file(
        "$path.sql",
        sprintf "DO 'BEGIN PERFORM setseed(%f); END' \\g /dev/null\n%s\n%s \\watch %s\n",
        rand, $options{setup} // '',
        $statement, $options{rest} // 0.02
    );
    $self->{sessions}{$name} = IPC::Run::start(
        [
            'psql', '-XAt', '-v', 'ON_ERROR_STOP=1', '-f', "$path.sql",
            '-d', $node->connstr('postgres') . " application_name=$name"
        ],
        '<',
        '/dev/null',
        '>',
        "$path.out",
        '2>',
        "$path.err"
    );
    return;
}

# Two writers, and a VACUUM slow enough for clusters to split under it. They need workload.sql.
sub start_writers {
    my ($self, $node, $scheme) = @_;

    $self->repeat($node, "writer$_", "SELECT write_batch($_, '$scheme')") for 1, 2;
    $self->repeat(
        $node, 'vacuum',
        'VACUUM (INDEX_CLEANUP on) photos',
        setup => "SET vacuum_cost_delay = 2 \\; SET vacuum_cost_limit = 20 \\g /dev/null"
    );
    $self->repeat($node, 'checkpoint', 'CHECKPOINT', rest => 0.7);
    return;
}

sub start_readers {
    my ($self, $node, $scheme) = @_;
    my $memory = "SET work_mem = '" . (rand() < 0.5 ? '64kB' : '4MB') . "' \\g /dev/null";

    $self->repeat(
        $node, 'reader',
        "SELECT compare_all_scans('photos', sample('$scheme', (random() * 99)::int), 0.08),
                compare_filtered_scans(sample('$scheme', (random() * 99)::int), 0.04),
                compare_all_region_scans('photos')",
        setup => $memory
    );
    $self->repeat(
        $node, 'checker',
        "SELECT skgraph_verify('photos_sig_idx'), skgraph_verify('photos_filter_idx'),
                skregions_verify('photos_regions_idx')",
        rest => 0.2
    );
    return;
}

# One line for each time that the server has confirmed the session's statement.
sub results {
    my ($self, $name) = @_;
    return slurp_file("$self->{folder}/$name.out") =~ /^(.+)\n/mg;
}

# What the server has reported as errors. A lost connection is none.
sub errors {
    my ($self) = @_;
    return join '',
      grep { /ERROR|PANIC/ }
      map { slurp_file("$self->{folder}/$_.err") } sort keys %{ $self->{sessions} };
}

# Waits until each named session has that many results, or any has an error.
sub wait_for {
    my ($self, %counts) = @_;
    my $deadline = time + $PostgreSQL::Test::Utils::timeout_default;

    while (my @behind = grep { (() = $self->results($_)) < $counts{$_} } sort keys %counts) {
        return if $self->errors;
        die "no progress in: @behind" if time > $deadline;
        sleep 0.05;
    }
    return;
}

sub stop {
    my ($self) = @_;

    $_->signal('TERM') for values %{ $self->{sessions} };
    $_->finish for values %{ $self->{sessions} };
    return;
}

1;
