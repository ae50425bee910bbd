-- Scheme color, and the functions that make its signatures.
\i test/regress/pictures.sql

-- 100 x 4 pixels: so many columns of one color, and the rest of another.
CREATE FUNCTION pg_temp.split(percent integer, first integer, second integer) RETURNS bytea
RETURN pg_temp.gif(100, 4, ARRAY(
    SELECT CASE WHEN n % 100 < percent THEN first ELSE second END FROM generate_series(0, 399) n));

CREATE FUNCTION pg_temp.percentages(sig bitsignature) RETURNS integer[]
RETURN ARRAY(SELECT round(weight / 2.55) FROM signature_weights(sig) WHERE weight > 5 ORDER BY 1 DESC);

-- Weights are shares of the picture, in a query and in an image alike.
SELECT pg_temp.percentages(color_signature('#0000ff')) AS one,
       pg_temp.percentages(color_signature(ARRAY['#0000ff', '#ffff00'])) AS halves,
       pg_temp.percentages(color_signature(ARRAY['#0000ff', '#ffff00'], ARRAY[7, 3])) AS weighted;

-- Each mix of blue (4) and yellow (120) finds the picture of that mix, and not one of other colors.
CREATE TEMP TABLE mixes AS
    SELECT name, percent, extract_signature(pg_temp.split(percent, first, second)) AS sig
    FROM generate_series(10, 90, 20) percent,
         (VALUES ('blue, yellow', 4, 120), ('blue, white', 4, 124), ('red, yellow', 100, 120),
                 ('cyan, yellow', 24, 120)) AS pairs (name, first, second);
SELECT blue, name, percent FROM generate_series(10, 90, 20) blue, LATERAL (
    SELECT name, percent FROM mixes
    ORDER BY color_signature(sig) <-> color_signature('{#0000ff,#ffff00}', ARRAY[blue, 100 - blue])
    LIMIT 1) nearest;

-- Turning a fifth of the picture from blue to yellow costs a fifth of turning all of it.
SELECT round((color_signature('#0000ff') <-> color_signature('{#0000ff,#ffff00}', '{4,1}'))::numeric /
             (color_signature('#0000ff') <-> color_signature('#ffff00'))::numeric, 3) AS share;

-- The distance follows the eye.
SELECT query, nearer, farther,
       emd(color_signature(query), color_signature(nearer)) <
       emd(color_signature(query), color_signature(farther)) AS holds
FROM (VALUES ('#ff0000', '#ff8000', '#ffff00'), ('#ff0000', '#ffff00', '#00ffff'),
             ('#000000', '#808080', '#ffffff'), ('#0000ff', '#3070d0', '#c030c0'))
     AS triples (query, nearer, farther);

-- Ways to write one query.
SELECT color_signature('#C0392B') = color_signature('#c0392b') AS either_case,
       color_signature(ARRAY['#808080']) = color_signature('#808080') AS list_of_one,
       color_signature('{#808080,#ff0000}', '{1,0}') = color_signature('#808080') AS zero_weight,
       color_signature('{#123456,#abcdef}', '{1,3}') = color_signature('{#abcdef,#123456}', '{75,25}') AS any_order;
SELECT color_signature('{#123456,#abcdef}', ARRAY[unit, unit]) = color_signature(ARRAY['#123456', '#abcdef']) AS any_unit
FROM unnest('{5e-324,1.7e308}'::float8[]) unit;
SELECT color_signature(array_fill('#808080'::text, '{65536}')) = color_signature('#808080') AS longest_list;

SELECT bool_and(extract_signature(image, 'color') = color_signature(extract_signature(image))) AS same
FROM generate_series(1, 20) seed, pg_temp.picture(seed) image;

-- A released scheme never changes. These pin its queries and its ground distances, as
-- test/unit/golden.txt pins its extraction.
SELECT md5(string_agg(color_signature('#' || left(md5(n::text), 6))::text, '' ORDER BY n)) AS queries
FROM generate_series(1, 1000) n;
SELECT md5(string_agg((distance * 65536)::text, ' ' ORDER BY from_bin, to_bin)) AS ground
FROM ground_distances('color');

-- Bad colors.
SELECT color_signature('red');
SELECT color_signature('#f00');
SELECT color_signature('#ff00001');
SELECT color_signature('#0xff00');
SELECT color_signature(ARRAY['#ff0000', '']);
SELECT color_signature('{#ff0000,#00ff00}');
SELECT color_signature('photo:00');
SELECT color_signature(ARRAY['#ff0000', NULL]);
SELECT color_signature('{}'::text[]);
SELECT color_signature(ARRAY[['#ff0000'], ['#00ff00']]);
SELECT color_signature(array_fill('#ff0000'::text, '{65537}'));

-- Bad weights.
SELECT color_signature('{#ff0000,#00ff00}', '{1}');
SELECT color_signature('{#ff0000,#00ff00}', '{1,NULL}');
SELECT color_signature('{#ff0000,#00ff00}', '{1,-1}');
SELECT color_signature('{#ff0000,#00ff00}', '{1,NaN}');
SELECT color_signature('{#ff0000,#00ff00}', '{1,Infinity}');
SELECT color_signature('{#ff0000,#00ff00}', '{0,0}');
