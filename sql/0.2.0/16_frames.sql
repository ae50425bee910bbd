-- Animations and pages. A frame comes as an image file, which every other function takes.

CREATE FUNCTION image_frames(image bytea) RETURNS integer
    AS 'MODULE_PATHNAME', 'rbir_image_frames'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 1000;
COMMENT ON FUNCTION image_frames(bytea) IS 'number of frames or pages of an image';

CREATE FUNCTION image_frame(image bytea, frame integer) RETURNS bytea
    AS 'MODULE_PATHNAME', 'rbir_image_frame'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000;
COMMENT ON FUNCTION image_frame(bytea, integer) IS 'one frame or page, counted from 1, as an image';

-- Most images are stills. More rows would have the server compile an upload check by JIT.
CREATE FUNCTION sample_frames(image bytea, most integer DEFAULT 32)
    RETURNS TABLE (frame integer, picture bytea)
    AS 'MODULE_PATHNAME', 'rbir_sample_frames_of_image'
    LANGUAGE C IMMUTABLE STRICT PARALLEL SAFE COST 10000 ROWS 1;
COMMENT ON FUNCTION sample_frames(bytea, integer) IS
    'the frames or pages that stand for an image, each as an image';
