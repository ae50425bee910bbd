\echo Use "CREATE EXTENSION rbir" or "ALTER EXTENSION rbir UPDATE" to load this file. \quit
