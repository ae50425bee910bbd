# Reads and overwrites the pages of a stopped server. Of their layout it knows only the header.
package Rbir::Pages;

use strict;
use warnings;

use Exporter 'import';
use PostgreSQL::Test::Utils;
use Rbir::Node;

our @EXPORT = qw(@KINDS @REGION_KINDS $LOWER_AT $KIND_AT $SCHEME_AT $COUNT_AT $BODY_AT
  start_node_for_damage file_of change_pages blocks_of replace_bytes);

our @KINDS = qw(meta directory sketch signature slice);
our @REGION_KINDS = map { "regions $_" } qw(meta map list root directory posting row);
our ($LOWER_AT, $KIND_AT, $SCHEME_AT, $COUNT_AT, $BODY_AT) = (12, 24, 26, 28, 32);
my %KIND_OF = (
    (map { 0x5301 + $_ => $KINDS[$_] } 0 .. $#KINDS),
    (map { 0x5401 + $_ => $REGION_KINDS[$_] } 0 .. $#REGION_KINDS)
);
my $page_bytes;

# Checksums, where they are on, would report the damage before the index could.
sub start_node_for_damage {
    my $node = start_node('damage',
        settings =>
          [ 'ignore_checksum_failure = on', 'client_min_messages = error', 'autovacuum = off' ]);

    $page_bytes = sql($node, 'SHOW block_size');
    return $node;
}

sub file_of {
    my ($node, $relation) = @_;
    return $node->data_dir . '/' . sql($node, "SELECT pg_relation_filepath('$relation')");
}

# The callback gets a reference to the list of the file's pages.
sub change_pages {
    my ($file, $change) = @_;
    my @pages = unpack "(a$page_bytes)*", slurp_file($file);

    $change->(\@pages);
    open my $handle, '>:raw', $file or die "$file: $!";
    print $handle @pages;
    close $handle or die "$file: $!";
    return;
}

# The numbers of the blocks of this kind that are in use.
sub blocks_of {
    my ($pages, $kind) = @_;
    my @blocks = grep {
        my ($number, undef, $count) = unpack "\@$KIND_AT S S L", $pages->[$_];
        ($KIND_OF{$number} // '') eq $kind && ($count > 0 || $kind eq 'meta');
    } 0 .. $#$pages;

    return @blocks ? @blocks : die "no page is of kind $kind";
}

# In the pages of this kind, or in all if it is undefined.
sub replace_bytes {
    my ($pages, $kind, $old, $new) = @_;
    my $found = 0;

    $found += substr($pages->[$_], $BODY_AT) =~ s/\Q$old\E/$new/g
      for $kind ? blocks_of($pages, $kind) : 0 .. $#$pages;
    return $found || die 'no page holds ' . unpack 'H*', $old;
}

1;
