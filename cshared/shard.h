#include "linevec.h"

/* ---- Shards ----
 * The steps of a fit whose vertices are cut into shards of equal length, for a caller that moves
 * shards between machines. A block is the edges from one shard to another: a linevec_graph whose
 * rows are numbered in the first and whose targets in the second, in any order and with repeats.
 * A shard's linevec_model has the resolved options of the whole fit. */

/* linevec_options_resolve for a graph that is not at hand. `vertices` counts those with an edge.
 * `fanout` is the mean number of neighbours of the vertex that a sampled edge leads to. */
linevec_status linevec_shard_resolve(linevec_call *call, int64_t vertices, int64_t entries,
                                     double fanout, int64_t bipartite, linevec_options *options);

enum {
  LINEVEC_STAGE_START = 0,          /* fills vertex and context, given degree */
  LINEVEC_STAGE_FIND_CENTRE = 1,    /* fills the first row of whitening, from vertex */
  LINEVEC_STAGE_CENTRE = 2,         /* fills embedding from vertex, ready for smoothing */
  LINEVEC_STAGE_FIND_WHITENING = 3, /* fills the rest of whitening, from embedding */
  LINEVEC_STAGE_FINISH = 4 /* whitens embedding; or without smoothing, fills it from vertex */
};

/* Does a step that needs no edges. Give the two FIND stages a sample of all the shards' rows. */
linevec_status linevec_shard_stage(linevec_call *call, int64_t stage, linevec_model *model);

/* Trains LINEVEC_FIRST or LINEVEC_SECOND on a block, in place, with the options of `from`.
 * Negatives come from `to`, which may be `from`. Row v starts density[v] samples for each unit of
 * its edges' weight. `before` and `after` are the shares of the whole fit on either side of this
 * call, and set the rate. `report[2]` receives the number of samples and their mean loss,
 * or 0 if they were too few to be measured. */
linevec_status linevec_shard_train(linevec_call *call, LINEVEC_CONST linevec_graph *block,
                                   int64_t order, linevec_model *from, linevec_model *to,
                                   LINEVEC_CONST double *density, double before, double after,
                                   double *report);

/* Folds a block into each source's running mean of its neighbours' `rows`, of `dim` columns. A
 * neighbour counts for its edge's weight times its `factor`, and `totals` has the sums of those.
 * `means` and `totals` start as zeros. */
linevec_status linevec_shard_average(linevec_call *call, LINEVEC_CONST linevec_graph *block,
                                     LINEVEC_CONST char *kernel, int64_t dim,
                                     LINEVEC_CONST float *rows, LINEVEC_CONST float *factor,
                                     float *means, double *totals);

/* Ends a pass of smoothing: turns each row of `means` into the successor of that row of `own`. */
linevec_status linevec_shard_lean(linevec_call *call, int64_t vertices, int64_t dim, float *means,
                                  LINEVEC_CONST float *own);

/* Moves each walk from the row at[i] to one of its targets, to[i], drawn by weight. The targets
 * of `rows` may be any numbers. A walk at a dead end leaves to[i] as it was. */
linevec_status linevec_shard_step(linevec_call *call, LINEVEC_CONST linevec_graph *rows,
                                  int64_t seed, int64_t walks, LINEVEC_CONST int32_t *at,
                                  int32_t *to);

/* Sorts `count` keys stably by key / size, which is below `groups`. The positions of group g's
 * keys are then order[bounds[g]] up to order[bounds[g + 1]]. */
linevec_status linevec_shard_group(linevec_call *call, int64_t count, LINEVEC_CONST int32_t *keys,
                                   int64_t size, int64_t groups, int64_t *order, int64_t *bounds);
