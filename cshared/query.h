#include "linevec.h"

/* ---- Using a model ----
 * These calls only read the model, so it may be mapped read-only and shared between threads.
 * `graph` is the one that it was fitted to. Vertices are given by their rows.
 *
 * A search fills `k` places of `rows` and `scores` for each of its `count` queries, best first,
 * and the lowest row first among equals. A place that no vertex could fill has row -1 and score
 * -INFINITY. A query's result depends on neither the other queries nor the number of threads. */

/* Searches any `vertices` by `dim` matrix for each query's other rows of greatest cosine. The rows
 * below `left` are searched apart from the rest. Non-zero `unit` promises that each row has length
 * 1 or 0, which saves measuring them. `kernel` is as in linevec_options. */
linevec_status linevec_most_similar(linevec_call *call, LINEVEC_CONST float *vectors,
                                    int64_t vertices, int64_t dim, int64_t left, int64_t unit,
                                    LINEVEC_CONST char *kernel, int64_t count,
                                    LINEVEC_CONST int32_t *queries, int64_t k, int32_t *rows,
                                    float *scores);

/* Scores `count` edges by the mean over the orders of context[target] . vertex[source], times 1.5
 * at a depth above 1, plus 0.75 ln(degree[target]). This estimates ln p(target | source), up to a
 * constant. */
linevec_status linevec_score_edges(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                                   LINEVEC_CONST linevec_model *model, int64_t count,
                                   LINEVEC_CONST int32_t *source, LINEVEC_CONST int32_t *target,
                                   float *scores);

/* What linevec_recommend leaves out. Zeros leave out the edges of `graph` alone. */
typedef struct {
  int64_t keep_known;         /* non-zero lets the edges of `graph` be recommended */
  const linevec_graph *edges; /* more edges between the same vertices, or NULL */
  int64_t count;
  const int32_t *vertices; /* `count` of them, ascending */
} linevec_exclusions;

/* Searches for each query's targets of highest linevec_score_edges. It never offers the query
 * itself, a vertex with no edge, or one on the query's own side of a bipartite graph. `exclude`
 * may be NULL, for zeros. */
linevec_status linevec_recommend(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                                 LINEVEC_CONST linevec_model *model,
                                 LINEVEC_CONST linevec_exclusions *exclude, int64_t count,
                                 LINEVEC_CONST int32_t *queries, int64_t k, int32_t *rows,
                                 float *scores);

/* Embeds `count` new vertices by eq. 10 of the paper, from `edges` edges that join them to the
 * model's own. `added` numbers them from 0, and `known` has the other ends. `weight` may be NULL,
 * for all 1. On a directed graph an edge leaves the new vertex, unless `inward` is not NULL and has
 * a 1 for it. `out` gets `count` rows in the space of the embedding: zeros for a vertex with no
 * neighbour that was trained. A row depends on that vertex's edges alone, and its cost not on the
 * size of the graph. */
linevec_status linevec_embed_new(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                                 LINEVEC_CONST linevec_model *model, int64_t edges,
                                 LINEVEC_CONST int32_t *added, LINEVEC_CONST int32_t *known,
                                 LINEVEC_CONST double *weight, LINEVEC_CONST uint8_t *inward,
                                 int64_t count, float *out);
