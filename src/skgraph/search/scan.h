/* Index scans. */
#ifndef RBIR_SKGRAPH_SEARCH_SCAN_H
#define RBIR_SKGRAPH_SEARCH_SCAN_H

#include "postgres.h"

#include "access/amapi.h"

IndexScanDesc skgraph_begin_scan(Relation relation, int key_count, int order_count);
void skgraph_rescan(IndexScanDesc scan, ScanKey keys, int key_count, ScanKey orders,
                    int order_count);
bool skgraph_get_tuple(IndexScanDesc scan, ScanDirection direction);
int64 skgraph_get_bitmap(IndexScanDesc scan, TIDBitmap *bitmap);
void skgraph_end_scan(IndexScanDesc scan);

#endif
