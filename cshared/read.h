#include "linevec.h"

/* ---- Reading ----
 * A path is a file's name, or "-" for standard input. The file may be compressed with gzip or
 * zstd. Progress is in bytes of the file. */

enum {
  LINEVEC_ANY_FORMAT = 0,
  LINEVEC_EDGELIST = 1,
  LINEVEC_ADJLIST = 2,
  LINEVEC_MATRIX_MARKET = 3,
  LINEVEC_REFERENCE = 4 /* the reference LINE's input: directed, white space, weights third */
};
enum { LINEVEC_AS_FILE = 0, LINEVEC_NO = 1, LINEVEC_YES = 2 };

/* A column, by its name in the header or by its number. NULL and 0 leave it to the file. */
typedef struct {
  const char *name;
  int64_t number; /* from 1 */
} linevec_column;

/* How to read a graph. All zeros work everything out from the file. */
typedef struct {
  int64_t format;
  int64_t directed, bipartite, header; /* LINEVEC_AS_FILE, LINEVEC_NO or LINEVEC_YES */
  linevec_column source, target, weight;
  int64_t unweighted; /* non-zero reads no weights */
  int64_t delimiter;  /* an ASCII character; a space stands for any run of spaces and tabs */
} linevec_read_options;

/* Reads an edge list, an adjacency list or a Matrix Market file. `options` may be NULL. The
 * result has the graph, its ids and LINEVEC_LAYOUT. */
linevec_status linevec_read_edges(linevec_call *call, LINEVEC_CONST char *path,
                                  LINEVEC_CONST linevec_read_options *options,
                                  linevec_result *result);

/* Builds the undirected graph of the words that occur at least min_count times, weighted by how
 * often they stand at most `window` such words apart in one document. Lines are documents, and
 * white space splits words; with `separated`, the bytes 0x1E and 0x1F end them instead. The
 * result has the graph, its ids as text and LINEVEC_LAYOUT. */
linevec_status linevec_read_text(linevec_call *call, LINEVEC_CONST char *path, int64_t window,
                                 int64_t min_count, int64_t separated, linevec_result *result);
