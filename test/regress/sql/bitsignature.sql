-- The type: input, output, order, hashing and bit operations.
\set SHOW_CONTEXT never

-- A signature of scheme paper with the given first bits.
CREATE FUNCTION pg_temp.paper(head varbit) RETURNS bitsignature
    RETURN make_signature(head::bit(250), 'paper');
CREATE FUNCTION pg_temp.parse(literal text) RETURNS bitsignature RETURN literal::bitsignature;

-- Bit 1 is the top of the first byte, and the last 6 bits of the 32 bytes are unused.
SELECT pg_temp.paper('1010000000' || B'0000000001');
SELECT make_signature(repeat('1', 250)::varbit, 'paper') AS all_bits;
SELECT length(sig::varbit), substring(sig::varbit FOR 20), signature_scheme(sig)
FROM pg_temp.paper('1010000000' || B'0000000001') sig;
SELECT bitsignature_send(pg_temp.paper('11'));

-- Digits of either case, and blanks around the value.
SELECT pg_temp.parse(E' \tpaper:aB' || repeat('0', 62) || E'\n ') = pg_temp.paper('10101011');

-- Malformed text.
SELECT pg_temp.parse('');
SELECT pg_temp.parse('Paper:80');
SELECT pg_temp.parse('paper:');
SELECT pg_temp.parse('paper:8' || repeat('0', 62));
SELECT pg_temp.parse('paper:8' || repeat('0', 1000000));
SELECT pg_temp.parse('paper:80g' || repeat('0', 61));
SELECT pg_temp.parse('paper:80 ' || repeat('0', 62));
SELECT pg_temp.parse('paper:8' || repeat('0', 62) || '1');
SELECT pg_temp.parse('paper:' || repeat('0', 64));

-- Malformed bits.
SELECT make_signature('101', 'paper');
SELECT make_signature(0::bit(250), 'paper');
SELECT make_signature('101', 'sift');

-- Union and containment.
SELECT (pg_temp.paper('1100') | pg_temp.paper('0110')) = pg_temp.paper('1110') AS is_union;
SELECT a, b, pg_temp.paper(a) @> pg_temp.paper(b) AS contains,
       pg_temp.paper(a) <@ pg_temp.paper(b) AS is_contained
FROM (VALUES (B'110', B'100'), ('100', '110'), ('110', '110'), ('110', '011')) AS pairs (a, b);
SELECT pg_temp.paper('1') @> make_signature(1::bit(250), 'paper') AS has_last_bit;

-- Order is that of the bits.
CREATE TEMP TABLE numbers AS
    SELECT n % 100 + 1 AS n, make_signature((n % 100 + 1)::bit(250), 'paper') AS sig
    FROM generate_series(1, 300) n;
SELECT count(*) AS disagreements FROM numbers a, numbers b
WHERE (a.sig < b.sig, a.sig <= b.sig, a.sig = b.sig, a.sig <> b.sig, a.sig >= b.sig, a.sig > b.sig)
   <> (a.n < b.n, a.n <= b.n, a.n = b.n, a.n <> b.n, a.n >= b.n, a.n > b.n);

-- Each of 100 values occurs three times, so 900 pairs are equal, by sorting and by hashing.
SET enable_nestloop = off;
SET enable_hashjoin = off;
SELECT count(*) FROM numbers a JOIN numbers b USING (sig);
RESET enable_hashjoin;
SET enable_mergejoin = off;
SELECT count(*) FROM numbers a JOIN numbers b USING (sig);
SELECT count(DISTINCT sig) FROM numbers;

SET enable_seqscan = off;
CREATE INDEX by_order ON numbers (sig);
SELECT count(*) FROM numbers WHERE sig <= make_signature(10::bit(250), 'paper');
DROP INDEX by_order;
CREATE INDEX ON numbers USING hash (sig);
SELECT n FROM numbers WHERE sig = make_signature(42::bit(250), 'paper');

-- Hash partitioning needs the seeded hash, whose low half at seed 0 must be the plain one.
SELECT bool_and(bitsignature_hash_extended(sig, 0)::bit(32) = bitsignature_hash(sig)::bit(32)) AS agrees,
       bool_and(bitsignature_hash_extended(sig, 0) <> bitsignature_hash_extended(sig, 1)) AS is_seeded
FROM numbers;

SELECT amname, amvalidate(class.oid)
FROM pg_opclass class JOIN pg_am ON pg_am.oid = opcmethod
WHERE opcintype = 'bitsignature'::regtype AND amname IN ('btree', 'hash') ORDER BY 1;
