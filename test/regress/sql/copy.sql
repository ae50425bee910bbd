\i test/regress/pictures.sql

-- The distance of scheme copy is the share of its 512 bits that differ.
SELECT ones, emd(make_signature(repeat('0', 512)::varbit, 'copy'),
                 make_signature(rpad(repeat('1', ones), 512, '0')::varbit, 'copy'))
FROM unnest(ARRAY[0, 1, 128, 512]) AS ones;

-- The variants start with the image's own signature, and none is repeated.
SELECT bool_and((variant = extract_signature(pg_temp.picture(1), 'copy')) = (place = 1)) AS own_first,
       count(DISTINCT variant) = count(*) AS all_differ,
       count(*) BETWEEN 10 AND 28 AS some_tens
FROM copy_variants(pg_temp.picture(1)) WITH ORDINALITY AS variants (variant, place);

-- A flat picture looks the same in every frame.
SELECT count(*) FROM copy_variants(pg_temp.flat(4));

-- Flat colors: blue differs from black in one channel of three, and from white in two.
SELECT name,
       round(emd(extract_signature(pg_temp.flat(4), 'copy'),
                 extract_signature(pg_temp.flat(color, 30, 5), 'copy'))::numeric, 2) AS emd,
       image_correlation(pg_temp.flat(4), pg_temp.flat(color, 30, 5))
FROM (VALUES ('blue', 4), ('black', 0), ('white', 124)) AS colors (name, color);

-- A picture agrees with itself, nearly so with its JPEG copy, and not with others.
SELECT image_correlation(picture, picture) AS itself,
       image_correlation(picture, image_thumbnail(picture, 128)) > 0.9 AS jpeg,
       image_correlation(picture, pg_temp.picture(2)) < 0.3 AS other,
       image_correlation(picture, pg_temp.flat(4)) AS flat
FROM pg_temp.picture(4) AS picture;

-- Nulls give nothing, and either image may be the unreadable one.
SELECT image_correlation(NULL, pg_temp.flat(4)) IS NULL AS is_null,
       (SELECT count(*) FROM copy_variants(NULL)) AS variants;
\set VERBOSITY terse
SELECT image_correlation('', pg_temp.flat(4));
SELECT image_correlation(pg_temp.flat(4), 'no image');
SELECT copy_variants('no image');
