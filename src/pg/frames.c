/* The SQL functions on the frames of an animation and the pages of a document. */
#include "pg/image.h"

#include "funcapi.h"
#include "utils/tuplestore.h"

#include "image/frame_files.h"

static void check_reading(rbir_status status, const rbir_reading *reading) {
    if (status != RBIR_OK)
        rbir_report_reading(status, reading);
}

PG_FUNCTION_INFO_V1(rbir_image_frames);
Datum rbir_image_frames(PG_FUNCTION_ARGS) {
    bytea *image = PG_GETARG_BYTEA_PP(0);
    rbir_reading reading = rbir_reading_of(image);
    rbir_frames frames;
    rbir_status status = rbir_open_frames(&reading, &frames);

    rbir_close_frames(&frames);
    check_reading(status, &reading);
    PG_FREE_IF_COPY(image, 0);
    PG_RETURN_INT32(frames.count);
}

static bytea *next_file(rbir_frame_files *files) {
    check_reading(rbir_read_frame_file(files), files->reading);

    bytea *file = palloc(VARHDRSZ + files->size);

    SET_VARSIZE(file, VARHDRSZ + files->size);
    memcpy(VARDATA(file), files->bytes, files->size);
    return file;
}

PG_FUNCTION_INFO_V1(rbir_image_frame);
Datum rbir_image_frame(PG_FUNCTION_ARGS) {
    rbir_reading reading = rbir_reading_of(PG_GETARG_BYTEA_PP(0));
    int32 number = PG_GETARG_INT32(1);
    rbir_frame_files *files = palloc0(sizeof *files);
    bytea *volatile file = NULL;

    PG_TRY();
    {
        check_reading(rbir_open_one_frame(&reading, number, files), &reading);
        if (files->left == 0)
            ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                    errmsg("image has no frame %d", number),
                    errdetail("Its frames count from 1 to %d.", files->frames.count));
        file = next_file(files);
    }
    PG_FINALLY();
    { rbir_close_frame_files(files); }
    PG_END_TRY();
    PG_RETURN_BYTEA_P(file);
}

static void return_files(rbir_frame_files *files, const ReturnSetInfo *result) {
    while (files->left > 0) {
        bytea *file = next_file(files);
        Datum values[] = {Int32GetDatum(files->number), PointerGetDatum(file)};
        bool nulls[] = {false, false};

        tuplestore_putvalues(result->setResult, result->setDesc, values, nulls);
        pfree(file);
    }
}

PG_FUNCTION_INFO_V1(rbir_sample_frames_of_image);
Datum rbir_sample_frames_of_image(PG_FUNCTION_ARGS) {
    rbir_reading reading = rbir_reading_of(PG_GETARG_BYTEA_PP(0));
    int32 most = PG_GETARG_INT32(1);
    rbir_frame_files *files = palloc0(sizeof *files);

    if (most < 1)
        ereport(ERROR, errcode(ERRCODE_INVALID_PARAMETER_VALUE),
                errmsg("number of frames must be at least 1"));
    InitMaterializedSRF(fcinfo, 0);
    PG_TRY();
    {
        check_reading(rbir_open_sampled_frames(&reading, most, files), &reading);
        return_files(files, (ReturnSetInfo *)fcinfo->resultinfo);
    }
    PG_FINALLY();
    { rbir_close_frame_files(files); }
    PG_END_TRY();
    return (Datum)0;
}
