#include "linevec.h"

/* ---- Vector files ---- */

/* The id of each row: integers, or else text. */
typedef struct {
  int64_t count;
  const int64_t *ints; /* count, or NULL */
  const char *text;    /* when ints is NULL: UTF-8, end to end */
  const int64_t *ends; /* count; where each id ends in text */
} linevec_ids;

/* The word2vec formats. */
enum { LINEVEC_VECTORS_AUTO = 0, LINEVEC_VECTORS_TEXT = 1, LINEVEC_VECTORS_BINARY = 2 };

/* Reads a word2vec file, plain, gzip or zstd, or standard input for "-". The result has VECTORS,
 * and INT_IDS or else ID_TEXT and ID_ENDS; `*dim` receives the length of a vector. */
linevec_status linevec_read_vectors(linevec_call *call, LINEVEC_CONST char *path, int64_t format,
                                    int64_t *dim, linevec_result *result);

/* LINEVEC_INVALID, naming the id, if a word2vec file could not hold these ids: one is empty, has
 * white space or over 1 MiB, or is written like another. */
linevec_status linevec_check_ids(linevec_call *call, LINEVEC_CONST linevec_ids *ids);

/* Appends a word2vec file of ids->count rows of `dim` values, TEXT or BINARY, to `path`, which is
 * created if need be. To replace a file atomically, write a new one and rename it. */
linevec_status linevec_write_vectors(linevec_call *call, LINEVEC_CONST char *path,
                                     LINEVEC_CONST linevec_ids *ids, LINEVEC_CONST float *vectors,
                                     int64_t dim, int64_t format, int64_t gzip);

/* Appends a line "source<tab>target<tab>weight" for each entry of the graph to `path`. The ids
 * must pass linevec_check_ids. */
linevec_status linevec_write_edges(linevec_call *call, LINEVEC_CONST char *path,
                                   LINEVEC_CONST linevec_ids *ids,
                                   LINEVEC_CONST linevec_graph *graph, int64_t gzip);
