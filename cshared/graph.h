#include "linevec.h"

/* ---- Building graphs ---- */

enum {
  LINEVEC_UNDIRECTED = 0,
  LINEVEC_DIRECTED = 1,
  LINEVEC_DIRECTED_IF_ASYMMETRIC = 2 /* the edges are a matrix's entries; rounding is overlooked */
};

/* Builds a graph from `edges` edges between vertices numbered from 0. Repeats add their weights,
 * and an edge of weight zero is left out. `weight` may be NULL, for all 1. `left` is
 * linevec_graph.left: unless it is 0, every source is below it and no target is. The result has
 * OFFSETS, TARGETS, WEIGHTS and SHAPE.
 *
 * `fault` is NULL, or has room for two. If a weight is refused, it receives the edge's source and
 * target, and the message leaves them for the caller to name. */
linevec_status linevec_graph_from_edges(linevec_call *call, int64_t edges,
                                        LINEVEC_CONST int32_t *source,
                                        LINEVEC_CONST int32_t *target,
                                        LINEVEC_CONST double *weight, int64_t vertices,
                                        int64_t directed, int64_t left, int64_t *fault,
                                        linevec_result *result);

/* Replaces numbers below `bound` in two columns, or in one if `target` is NULL, by their rank in
 * order of first appearance, row by row. `order` has room for `bound`, and receives the old number
 * of each of the `*count` ranks. */
linevec_status linevec_renumber(linevec_call *call, int64_t rows, int32_t *source, int32_t *target,
                                int64_t bound, int32_t *order, int64_t *count);

/* A column of ids as bytes, none empty. Id k is text[offsets[k]] up to text[offsets[k + 1]]. */
typedef struct {
  const char *text;
  const int64_t *offsets;
  int32_t *ranks; /* out: a number for each row */
} linevec_text_column;

/* linevec_renumber for ids that are text. The result has ID_TEXT and ID_ENDS. */
linevec_status linevec_number_text(linevec_call *call, int64_t rows,
                                   LINEVEC_CONST linevec_text_column *source,
                                   LINEVEC_CONST linevec_text_column *target,
                                   linevec_result *result);

/* LINEVEC_INVALID unless the graph keeps the rules of linevec_graph, symmetry aside. */
linevec_status linevec_graph_check(linevec_call *call, LINEVEC_CONST linevec_graph *graph);

/* Folds `bytes` of data into the 128-bit hash in `digest[2]`, which starts as zeros. The hash
 * tells graphs apart and detects damage; it is not cryptographic. */
linevec_status linevec_hash(linevec_call *call, LINEVEC_CONST void *data, int64_t bytes,
                            int64_t *digest);

/* ---- Densifying ----
 * Both results have OFFSETS, TARGETS, WEIGHTS and SHAPE. Progress is in vertices. */

/* Gives each vertex with fewer than `min_neighbors` out-neighbours its heaviest neighbours'
 * neighbours, by eq. 9 of the paper. An undirected or bipartite graph stays so. */
linevec_status linevec_densify(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                               int64_t min_neighbors, linevec_result *result);

/* The directed graph that the reference's `reconstruct -depth -threshold` writes, up to ties. */
linevec_status linevec_reconstruct(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                                   int64_t depth, int64_t threshold, linevec_result *result);
