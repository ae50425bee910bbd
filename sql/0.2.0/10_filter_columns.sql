-- The types of skgraph's filter columns. Strategies 3 to 7 are <, <=, =, >= and >.

CREATE OPERATOR FAMILY integer_ops USING skgraph;
CREATE OPERATOR CLASS int2_ops DEFAULT FOR TYPE int2 USING skgraph FAMILY integer_ops AS
    OPERATOR 3 <, OPERATOR 4 <=, OPERATOR 5 =, OPERATOR 6 >=, OPERATOR 7 >;
CREATE OPERATOR CLASS int4_ops DEFAULT FOR TYPE int4 USING skgraph FAMILY integer_ops AS
    OPERATOR 3 <, OPERATOR 4 <=, OPERATOR 5 =, OPERATOR 6 >=, OPERATOR 7 >;
CREATE OPERATOR CLASS int8_ops DEFAULT FOR TYPE int8 USING skgraph FAMILY integer_ops AS
    OPERATOR 3 <, OPERATOR 4 <=, OPERATOR 5 =, OPERATOR 6 >=, OPERATOR 7 >;
ALTER OPERATOR FAMILY integer_ops USING skgraph ADD
    OPERATOR 3 < (int2, int4), OPERATOR 4 <= (int2, int4),
    OPERATOR 5 = (int2, int4),
    OPERATOR 6 >= (int2, int4), OPERATOR 7 > (int2, int4),
    OPERATOR 3 < (int2, int8), OPERATOR 4 <= (int2, int8),
    OPERATOR 5 = (int2, int8),
    OPERATOR 6 >= (int2, int8), OPERATOR 7 > (int2, int8),
    OPERATOR 3 < (int4, int2), OPERATOR 4 <= (int4, int2),
    OPERATOR 5 = (int4, int2),
    OPERATOR 6 >= (int4, int2), OPERATOR 7 > (int4, int2),
    OPERATOR 3 < (int4, int8), OPERATOR 4 <= (int4, int8),
    OPERATOR 5 = (int4, int8),
    OPERATOR 6 >= (int4, int8), OPERATOR 7 > (int4, int8),
    OPERATOR 3 < (int8, int2), OPERATOR 4 <= (int8, int2),
    OPERATOR 5 = (int8, int2),
    OPERATOR 6 >= (int8, int2), OPERATOR 7 > (int8, int2),
    OPERATOR 3 < (int8, int4), OPERATOR 4 <= (int8, int4),
    OPERATOR 5 = (int8, int4),
    OPERATOR 6 >= (int8, int4), OPERATOR 7 > (int8, int4);

CREATE OPERATOR FAMILY float_ops USING skgraph;
CREATE OPERATOR CLASS float4_ops DEFAULT FOR TYPE float4 USING skgraph FAMILY float_ops AS
    OPERATOR 3 <, OPERATOR 4 <=, OPERATOR 5 =, OPERATOR 6 >=, OPERATOR 7 >;
CREATE OPERATOR CLASS float8_ops DEFAULT FOR TYPE float8 USING skgraph FAMILY float_ops AS
    OPERATOR 3 <, OPERATOR 4 <=, OPERATOR 5 =, OPERATOR 6 >=, OPERATOR 7 >;
ALTER OPERATOR FAMILY float_ops USING skgraph ADD
    OPERATOR 3 < (float4, float8), OPERATOR 4 <= (float4, float8),
    OPERATOR 5 = (float4, float8),
    OPERATOR 6 >= (float4, float8), OPERATOR 7 > (float4, float8),
    OPERATOR 3 < (float8, float4), OPERATOR 4 <= (float8, float4),
    OPERATOR 5 = (float8, float4),
    OPERATOR 6 >= (float8, float4), OPERATOR 7 > (float8, float4);

CREATE OPERATOR FAMILY datetime_ops USING skgraph;
CREATE OPERATOR CLASS date_ops DEFAULT FOR TYPE date USING skgraph FAMILY datetime_ops AS
    OPERATOR 3 <, OPERATOR 4 <=, OPERATOR 5 =, OPERATOR 6 >=, OPERATOR 7 >;
CREATE OPERATOR CLASS timestamp_ops DEFAULT FOR TYPE timestamp USING skgraph FAMILY datetime_ops AS
    OPERATOR 3 <, OPERATOR 4 <=, OPERATOR 5 =, OPERATOR 6 >=, OPERATOR 7 >;
CREATE OPERATOR CLASS timestamptz_ops DEFAULT FOR TYPE timestamptz USING skgraph FAMILY datetime_ops AS
    OPERATOR 3 <, OPERATOR 4 <=, OPERATOR 5 =, OPERATOR 6 >=, OPERATOR 7 >;
ALTER OPERATOR FAMILY datetime_ops USING skgraph ADD
    OPERATOR 3 < (date, timestamp), OPERATOR 4 <= (date, timestamp),
    OPERATOR 5 = (date, timestamp),
    OPERATOR 6 >= (date, timestamp), OPERATOR 7 > (date, timestamp),
    OPERATOR 3 < (date, timestamptz), OPERATOR 4 <= (date, timestamptz),
    OPERATOR 5 = (date, timestamptz),
    OPERATOR 6 >= (date, timestamptz), OPERATOR 7 > (date, timestamptz),
    OPERATOR 3 < (timestamp, date), OPERATOR 4 <= (timestamp, date),
    OPERATOR 5 = (timestamp, date),
    OPERATOR 6 >= (timestamp, date), OPERATOR 7 > (timestamp, date),
    OPERATOR 3 < (timestamp, timestamptz), OPERATOR 4 <= (timestamp, timestamptz),
    OPERATOR 5 = (timestamp, timestamptz),
    OPERATOR 6 >= (timestamp, timestamptz), OPERATOR 7 > (timestamp, timestamptz),
    OPERATOR 3 < (timestamptz, date), OPERATOR 4 <= (timestamptz, date),
    OPERATOR 5 = (timestamptz, date),
    OPERATOR 6 >= (timestamptz, date), OPERATOR 7 > (timestamptz, date),
    OPERATOR 3 < (timestamptz, timestamp), OPERATOR 4 <= (timestamptz, timestamp),
    OPERATOR 5 = (timestamptz, timestamp),
    OPERATOR 6 >= (timestamptz, timestamp), OPERATOR 7 > (timestamptz, timestamp);

CREATE OPERATOR CLASS numeric_ops DEFAULT FOR TYPE numeric USING skgraph AS
    OPERATOR 3 <, OPERATOR 4 <=, OPERATOR 5 =, OPERATOR 6 >=, OPERATOR 7 >;

-- Of these the index keeps a hash.
CREATE OPERATOR CLASS text_ops DEFAULT FOR TYPE text USING skgraph AS OPERATOR 5 =;
CREATE OPERATOR CLASS bpchar_ops DEFAULT FOR TYPE bpchar USING skgraph AS OPERATOR 5 =;
CREATE OPERATOR CLASS uuid_ops DEFAULT FOR TYPE uuid USING skgraph AS OPERATOR 5 =;
CREATE OPERATOR CLASS bool_ops DEFAULT FOR TYPE bool USING skgraph AS OPERATOR 5 =;
CREATE OPERATOR CLASS enum_ops DEFAULT FOR TYPE anyenum USING skgraph AS OPERATOR 5 =;
