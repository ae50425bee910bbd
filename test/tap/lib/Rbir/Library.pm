# A database that uses the index in every way that a dump or an upgrade has to carry over.
package Rbir::Library;

use strict;
use warnings;

use Exporter 'import';
use Rbir::Node;

our @EXPORT = qw(create_library describe_library);

sub create_library {
    my ($node) = @_;

    sql(
        $node, q{
        CREATE TABLE images (
            id bigint PRIMARY KEY, data bytea,
            sig bitsignature GENERATED ALWAYS AS (extract_signature(data)) STORED);
        INSERT INTO images SELECT id, tiny_gif(id) FROM generate_series(1, 400) AS id;
        CREATE INDEX ON images USING skgraph (sig);
        CREATE INDEX ON images USING skgraph (color_signature(sig));
        CREATE INDEX ON images USING skgraph (extract_signature(data, 'copy')) WHERE id % 2 = 0;

        CREATE TABLE parts (id bigint, scheme text, sig bitsignature) PARTITION BY LIST (scheme);
        CREATE TABLE paper PARTITION OF parts FOR VALUES IN ('paper');
        CREATE TABLE others PARTITION OF parts DEFAULT;
        CREATE INDEX ON paper USING skgraph (sig) WITH (clustering = 'paper', theta = 7.5, k = 3);
        CREATE INDEX ON parts USING skgraph (sig);
        INSERT INTO parts SELECT id, scheme, sample(scheme, nullif(id, 7))
        FROM generate_series(1, 400) AS id, unnest('{paper,photo,copy,color}'::text[]) AS scheme;

        CREATE VIEW neighbors AS
            SELECT a.id AS first, b.id AS second, emd(a.sig, b.sig)
            FROM images a JOIN images b ON emd_within(a.sig, b.sig, 0.2) WHERE a.id < 10;
        ANALYZE;
    }
    );
    return;
}

# Equal on two servers if they hold the same rows, in sound indexes of the same definitions.
sub describe_library {
    my ($node) = @_;

    return sql(
        $node, q{
        SELECT pg_get_indexdef(c.oid), skgraph_verify(c.oid)
        FROM pg_class c JOIN pg_am ON pg_am.oid = relam
        WHERE amname = 'skgraph' AND relkind = 'i' ORDER BY 1;
        SELECT * FROM images ORDER BY id;
        SELECT * FROM parts ORDER BY id, scheme;
        SELECT count(DISTINCT sig) FROM parts;
        SELECT * FROM skgraph_clusters('paper_sig_idx');
        SELECT compare_all_scans('images', sample('photo', 1)),
               compare_all_scans('paper', sample('paper', 1));
        SET enable_seqscan = off;
        SELECT * FROM neighbors ORDER BY 1, 2;
        SELECT color_signature(sig) <-> color_signature('#c0392b') FROM images ORDER BY 1 LIMIT 20;
    }
    );
}

1;
