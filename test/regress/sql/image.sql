\i test/regress/pictures.sql
\pset null (null)

SELECT * FROM image_info(pg_temp.picture(1));
SELECT * FROM image_info(image_thumbnail(pg_temp.picture(1), 24));
SELECT * FROM image_info(image_thumbnail(pg_temp.picture(1), 500));
SELECT image_thumbnail(pg_temp.picture(1), 0);

SELECT signature_scheme(extract_signature(pg_temp.picture(1))) AS by_default,
       signature_scheme(extract_signature(pg_temp.picture(1), 'paper')) AS named;
SELECT extract_signature(pg_temp.picture(1), 'foto');

-- A flat image is the same at any size, and blue is not white.
SELECT extract_signature(pg_temp.flat(4, 1, 1)) = extract_signature(pg_temp.flat(4, 900, 2)) AS same,
       extract_signature(pg_temp.flat(4)) <-> extract_signature(pg_temp.flat(124)) > 0 AS apart;

-- The left half of this image is blue and the right half red.
SELECT region, extract_region_signature(image, region) = extract_signature(pg_temp.flat(4)) AS blue,
       extract_region_signature(image, region) = extract_signature(pg_temp.flat(100)) AS red
FROM pg_temp.gif(4, 1, '{4,4,100,100}') AS image,
     (VALUES (box '(0,0),(2,1)'), ('(2,-9),(99,9)'), ('(1,0),(3,1)')) AS boxes (region);
SELECT extract_region_signature(pg_temp.picture(1), '(48,0),(60,10)');
SELECT extract_region_signature(pg_temp.picture(1), '(5,5),(5,10)');

-- One bad file does not stop a load, and image_info tells what is wrong with it.
CREATE TEMPORARY TABLE uploads (
    name text,
    data bytea,
    sig bitsignature GENERATED ALWAYS AS (try_extract_signature(data)) STORED
);
INSERT INTO uploads VALUES
    ('good', pg_temp.picture(1)),
    ('half', substr(pg_temp.picture(1), 1, 1000)),
    ('empty', ''),
    ('text', 'Not Found'),
    ('document', '%PDF-1.7'),
    ('huge', overlay(pg_temp.picture(1) PLACING '\xffffffff' FROM 7)),
    ('null', NULL);
SELECT name, sig IS NOT NULL AS read, info.* FROM uploads, image_info(data) AS info;

SELECT extract_signature(data) FROM uploads WHERE name = 'half';
SELECT extract_signature(data) FROM uploads WHERE name = 'document';
SELECT extract_signature(data) FROM uploads WHERE name = 'huge';
