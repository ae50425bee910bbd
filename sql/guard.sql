\echo Use "CREATE EXTENSION rbir" to load this file. \quit

