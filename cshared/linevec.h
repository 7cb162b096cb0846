/* linevec: LINE graph embedding. The C interface.
 *
 * Every scalar is a 64-bit integer or a double. Buffers belong to the caller: the library works on
 * them in place and keeps no pointer after a call returns. Calls may run at the same time in
 * several threads, each with its own linevec_call. A process forked after the library was loaded
 * must not call it.
 */
#ifndef LINEVEC_H
#define LINEVEC_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's own build sees the prototypes without const, as cgo declares them. */
#ifndef LINEVEC_CONST
#define LINEVEC_CONST const
#endif

/* ---- Calls ---- */

#define LINEVEC_ABI 2

/* The LINEVEC_ABI that the library was built with. Check it after loading. */
int64_t linevec_abi(void);

/* Every call that can fail returns one of these, and explains a failure in call->message. */
typedef int64_t linevec_status;
enum {
  LINEVEC_OK = 0,
  LINEVEC_INVALID = 1,   /* a bad argument or bad input */
  LINEVEC_MEMORY = 2,    /* the job does not fit in memory */
  LINEVEC_IO = 3,        /* a file could not be read or written; see call->os_error */
  LINEVEC_CANCELLED = 4, /* call->cancel was set */
  LINEVEC_INTERNAL = 5   /* a fault of the library */
};

/* The controls and reports of one call. Zero it first. While the call runs, another thread may
 * set cancel, and read done, total and loss. */
typedef struct {
  int64_t threads;     /* in: 0 uses every usable core */
  int64_t cancel;      /* in: non-zero stops the call within milliseconds */
  int64_t done, total; /* out: progress in bytes, vertices or samples; total is 0 if unknown */
  double loss;         /* out: the latest loss in training */
  int64_t os_error;    /* out: with LINEVEC_IO, errno (on Windows, GetLastError's code), or 0 */
  char message[2048];  /* out: UTF-8 */
  /* out: where message names options, as JSON, or "". Each item of the list has the "start" and
   * "end" of its bytes, and a "name", or "settings" that each have a "name" and a "value". */
  char mentions[2048];
  /* out: the first fault that the call carried on after, such as a checkpoint that could not be
   * written. `warned` becomes 1 once `warning` is filled, which may be while the call runs. */
  int64_t warned;
  char warning[1024];
} linevec_call;

/* ---- Results ----
 * A call whose output has no size known in advance returns a handle to it. Ask for the size of
 * each part, take the part into a buffer of your own, then free the handle. */

typedef int64_t linevec_result;
enum {
  LINEVEC_OFFSETS = 0,  /* int64_t: linevec_graph.offsets */
  LINEVEC_TARGETS = 1,  /* int32_t: linevec_graph.targets */
  LINEVEC_WEIGHTS = 2,  /* float: linevec_graph.weights; empty when all are 1 */
  LINEVEC_SHAPE = 3,    /* int64_t[2]: linevec_graph.directed, and a bipartite graph's sources or 0 */
  LINEVEC_INT_IDS = 4,  /* int64_t: each vertex's id, when the ids are integers */
  LINEVEC_ID_TEXT = 5,  /* char: otherwise the ids as UTF-8, end to end */
  LINEVEC_ID_ENDS = 6,  /* int64_t: where each id ends in LINEVEC_ID_TEXT */
  LINEVEC_VECTORS = 7,  /* float: one row for each id */
  LINEVEC_LAYOUT = 8,   /* char: how a file was understood, in words */
  LINEVEC_HEADER = 9    /* char: what a saved file holds, as JSON */
};

/* The size of a part in bytes: 0 if the result has no such part, or it was taken. */
linevec_status linevec_result_size(linevec_call *call, linevec_result result, int64_t part,
                                   int64_t *bytes);

/* Moves a part into `out`, which has exactly its size. The library's copy shrinks as `out`
 * fills, so the part is never in memory twice. */
linevec_status linevec_result_take(linevec_call *call, linevec_result result, int64_t part,
                                   void *out, int64_t bytes);

linevec_status linevec_result_free(linevec_call *call, linevec_result result);

/* The number of handles not yet freed. */
int64_t linevec_result_count(void);

/* LINEVEC_MEMORY unless `bytes` more would fit in memory; `what` names them in the message. */
linevec_status linevec_check_memory(linevec_call *call, LINEVEC_CONST char *what, double bytes);

/* ---- Graphs ---- */

enum {
  LINEVEC_ENTITIES = 0,   /* vertices that were given */
  LINEVEC_CATEGORIES = 1, /* the values of an attribute */
  LINEVEC_BINS = 2        /* the ranges of a numeric attribute, from linevec_bin */
};

/* A kind of vertex. The types of a graph are ranges of its rows, one after another. */
typedef struct {
  const char *name; /* UTF-8, and distinct */
  int64_t vertices;
  int64_t kind;
} linevec_type;

/* A kind of edge. Its edges are the graph's entries between its two types. Only where several
 * relations join the same types does each have arrays of its own, laid out as the graph's are. */
typedef struct {
  const char *name;
  int64_t source, target; /* indexes of types */
  int64_t directed;
  double share;           /* of training, against the other relations'; 0 for the default */
  const int64_t *offsets; /* or NULL */
  const int32_t *targets;
  const float *weights;
} linevec_relation;

/* An adjacency matrix in compressed sparse row form. An undirected graph stores each edge in
 * both directions, and a self-loop once.
 *
 * A plain graph lists no types and no relations. A bipartite one lists two types, "source" and
 * "target". With relations, the matrix is their sum, and is directed if any of them is. */
typedef struct {
  int64_t vertices;
  const int64_t *offsets; /* vertices + 1; vertex v has entries offsets[v] to offsets[v + 1] */
  const int32_t *targets; /* ascending and distinct within a vertex */
  const float *weights;   /* positive and finite, or NULL when all are 1 */
  int64_t directed;
  int64_t type_count;
  const linevec_type *types;
  int64_t relation_count;
  const linevec_relation *relations;
  int64_t relation; /* the index of the one that scores and recommendations are about */
  /* Non-zero asks from that relation's target end: who will link to a vertex? It is needed only
   * where the vertex is new, or both ends are of one type. */
  int64_t from_target;
} linevec_graph;

/* ---- Building graphs ---- */

enum {
  LINEVEC_UNDIRECTED = 0,
  LINEVEC_DIRECTED = 1,
  LINEVEC_DIRECTED_IF_ASYMMETRIC = 2 /* the edges are a matrix's entries; rounding is overlooked */
};

/* Builds a graph from `edges` edges between vertices numbered from 0. Repeats add their weights,
 * and an edge of weight zero is left out. `weight` may be NULL, for all 1. Unless `sources` is 0
 * the graph is bipartite: every source is below it and no target is. The result has OFFSETS,
 * TARGETS, WEIGHTS and SHAPE.
 *
 * `fault` is NULL, or has room for two. If a weight is refused, it receives the edge's source and
 * target, and the message leaves them for the caller to name. */
linevec_status linevec_graph_from_edges(linevec_call *call, int64_t edges,
                                        LINEVEC_CONST int32_t *source,
                                        LINEVEC_CONST int32_t *target,
                                        LINEVEC_CONST double *weight, int64_t vertices,
                                        int64_t directed, int64_t sources, int64_t *fault,
                                        linevec_result *result);

/* The edges of one relation. Their ends are rows of the graph, within the relation's types. */
typedef struct {
  int64_t edges;
  const int32_t *source, *target;
  const double *weight; /* or NULL, for all 1 */
} linevec_table;

/* The own arrays of relation r are the parts OFFSETS, TARGETS and WEIGHTS, each plus (r + 1) times
 * this. They are empty unless another relation joins the same types. */
enum { LINEVEC_RELATION_PARTS = 256 };

/* linevec_graph_from_edges for several relations, with a table for each. The result has the
 * relations' own parts too. */
linevec_status linevec_graph_from_relations(linevec_call *call, int64_t type_count,
                                            LINEVEC_CONST linevec_type *types,
                                            int64_t relation_count,
                                            LINEVEC_CONST linevec_relation *relations,
                                            LINEVEC_CONST linevec_table *tables, int64_t *fault,
                                            linevec_result *result);

/* Adds the edges of `more` to those of `graph`. `more` is numbered as the result is: its types and
 * relations start with those of `graph`, and each type with its vertices in `graph`. The result
 * and `fault` are as for linevec_graph_from_relations. */
linevec_status linevec_graph_union(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                                   LINEVEC_CONST linevec_graph *more, int64_t *fault,
                                   linevec_result *result);

enum { LINEVEC_MAX_BINS = 10 };

/* Writes the bin of each of `count` values of a numeric attribute to `out`, or -1 for NaN. `lows`
 * has room for LINEVEC_MAX_BINS, and holds the least value of each of the `*bins` bins. If `*bins`
 * is 0, both are first found from the values' quantiles. */
linevec_status linevec_bin(linevec_call *call, int64_t count, LINEVEC_CONST double *values,
                           int64_t *bins, double *lows, int32_t *out);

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
enum { LINEVEC_COLONS = 128 }; /* the delimiter "::" */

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
  int64_t delimiter;  /* an ASCII character, or LINEVEC_COLONS; a space is any white space */
  const char *encoding; /* a WHATWG label such as "windows-1252"; NULL for UTF-8 */
} linevec_read_options;

/* Reads an edge list, an adjacency list or a Matrix Market file. `options` may be NULL. The
 * result has the graph, its ids and LINEVEC_LAYOUT. */
linevec_status linevec_read_edges(linevec_call *call, LINEVEC_CONST char *path,
                                  LINEVEC_CONST linevec_read_options *options,
                                  linevec_result *result);

/* Reads several files as one list of edges. The first that has any settles the columns. */
linevec_status linevec_read_edge_files(linevec_call *call, int64_t count,
                                       LINEVEC_CONST char *LINEVEC_CONST *paths,
                                       LINEVEC_CONST linevec_read_options *options,
                                       linevec_result *result);

/* Reads only the top of a table, heeding the options' header, delimiter and encoding. The result's
 * LINEVEC_LAYOUT is JSON: the `header` or null, the `delimiter`, and the lines `above` the rows. */
linevec_status linevec_peek(linevec_call *call, LINEVEC_CONST char *path,
                            LINEVEC_CONST linevec_read_options *options, linevec_result *result);

/* Chooses among a table's columns as linevec_read_edges does under a header. values[c * rows + r]
 * is row r of column c as text, or "" if missing; up to 1,000 first rows are of use. `chosen`
 * receives the positions of the source, the target and the weight (-1 for none), then 1 if the
 * graph is bipartite and 0 if not. */
linevec_status linevec_choose_columns(linevec_call *call, int64_t count,
                                      LINEVEC_CONST char *LINEVEC_CONST *names, int64_t rows,
                                      LINEVEC_CONST char *LINEVEC_CONST *values,
                                      LINEVEC_CONST linevec_read_options *options, int64_t *chosen);

/* The id of each row: integers, or else text. */
typedef struct {
  int64_t count;
  const int64_t *ints; /* count, or NULL */
  const char *text;    /* when ints is NULL: UTF-8, end to end */
  const int64_t *ends; /* count; where each id ends in text */
  const char *json;    /* only in a saved file: a JSON list of ids that are neither; else NULL */
} linevec_ids;

/* Builds a graph from columns that arrive in batches, holding one copy of each id. Start, add each
 * batch, finish, and free both handles. With LINEVEC_AS_FILE the graph is not bipartite, and the
 * layout counts the ids that are in both columns. `weight` may be NULL. The result of finishing
 * is as that of linevec_read_edges, with ids as text if any came so. */
linevec_status linevec_batches_start(linevec_call *call, int64_t directed, int64_t bipartite,
                                     linevec_result *batches);
linevec_status linevec_batches_add(linevec_call *call, linevec_result batches,
                                   LINEVEC_CONST linevec_ids *source,
                                   LINEVEC_CONST linevec_ids *target, LINEVEC_CONST double *weight);
linevec_status linevec_batches_finish(linevec_call *call, linevec_result batches,
                                      linevec_result *result);

/* Chooses the weights among a table's columns other than its ids, as linevec_read_edges does under
 * a header. numeric[i] is 1 if the column names[i] holds numbers. `column` receives -1 for none. */
linevec_status linevec_weight_column(linevec_call *call, int64_t count,
                                     LINEVEC_CONST char *LINEVEC_CONST *names,
                                     LINEVEC_CONST int64_t *numeric, int64_t *column);

/* Builds the undirected graph of the words that occur at least min_count times, weighted by how
 * often they stand at most `window` such words apart in one document. Lines are documents, and
 * white space splits words; with `separated`, the bytes 0x1E and 0x1F end them instead. The
 * result has the graph, its ids as text and LINEVEC_LAYOUT. */
linevec_status linevec_read_text(linevec_call *call, LINEVEC_CONST char *path, int64_t window,
                                 int64_t min_count, int64_t separated, linevec_result *result);

/* ---- Fitting ---- */

#define LINEVEC_AUTO (-1)
enum { LINEVEC_FIRST = 1, LINEVEC_SECOND = 2, LINEVEC_BOTH = 3 };

/* The settings of a fit. An array holds the value for the first order, then for the second. */
typedef struct {
  int64_t dim;          /* columns of the embedding; both orders get dim / 2 and the rest */
  int64_t order;        /* LINEVEC_FIRST, LINEVEC_SECOND or LINEVEC_BOTH */
  int64_t samples;      /* for each order, or LINEVEC_AUTO */
  int64_t negative;     /* negatives for each sample */
  int64_t sharing;      /* the most samples that share one draw of them, or LINEVEC_AUTO */
  double rate[2];       /* starting learning rate, or LINEVEC_AUTO */
  int64_t depth[2];     /* reach of sampled neighbours in steps, or LINEVEC_AUTO */
  int64_t smoothing[2]; /* passes of neighbour averaging after training, or LINEVEC_AUTO */
  double damping;       /* a vertex counts as its degree ^ (1 - damping), or LINEVEC_AUTO */
  int64_t normalize;    /* non-zero gives rows unit length */
  int64_t warm;         /* non-zero starts from each non-zero row of vertex, with its context */
  uint64_t seed;
  char kernel[16]; /* "avx512", "avx2", "neon", "go", or "" for the fastest */
  /* The paper has zeros for these. */
  double offset;   /* is taken from every product in training, or LINEVEC_AUTO */
  double decay;    /* each sample first scales its two vectors by 1 - rate * decay, or LINEVEC_AUTO */
  int64_t balance; /* non-zero counts weights and degrees only against those around them */
} linevec_options;

/* The options that need no tuning; or, if `paper` is an order, the paper's for that order. */
linevec_status linevec_options_init(linevec_call *call, int64_t paper, linevec_options *options);

/* Changes options by the names of Python's parameters, given a JSON object such as
 * {"n_components": 64, "depth": [1, "auto"]}. After a failure they are as they were. */
linevec_status linevec_options_set(linevec_call *call, LINEVEC_CONST char *json,
                                   linevec_options *options);

/* Writes the options to call->message, in the form that linevec_options_set takes. */
linevec_status linevec_options_get(linevec_call *call, LINEVEC_CONST linevec_options *options);

/* Replaces each LINEVEC_AUTO by the value in the checkpoint at `path`, if there is one. Call it before
 * linevec_options_resolve, so that a fit finishes under the settings that it began with. */
linevec_status linevec_options_resume(linevec_call *call, LINEVEC_CONST char *path,
                                      linevec_options *options);

/* Checks the options, and replaces each LINEVEC_AUTO by its value for this graph.
 * LINEVEC_MEMORY means that the model's matrices and the fit's scratch would not fit. */
linevec_status linevec_options_resolve(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                                       linevec_options *options);

#define LINEVEC_LOSS_POINTS 100

/* A model is resolved options and row-major matrices, with a row for each vertex. Training is
 * fastest when each matrix starts on a multiple of 64 bytes. */
typedef struct {
  linevec_options options;
  int64_t vertices;
  float *embedding; /* dim columns: the result */
  float *vertex;    /* dim columns, as trained; may be `embedding` with no smoothing or normalize */
  float *context;   /* as many columns as the second order has; NULL with LINEVEC_FIRST */
  float *degree;    /* one column: in-weight plus out-weight, relative to the mean */
  float *whitening; /* dim + 1 rows of dim in all, for smoothing; NULL will do without any */
  /* A file that keeps the fit's progress, and from which it resumes; or NULL. With any_seed, the
   * seed in an existing file replaces options.seed. */
  const char *checkpoint;
  int64_t any_seed;
  int64_t loss_points;
  double loss[LINEVEC_LOSS_POINTS]; /* a sample's mean loss, at even steps through training */
  /* One column each, with `balance`: the weight that reaches a vertex, for the prior of a score, and
   * the factor on those edges, for new vertices. If they are NULL, `degree` and 1 serve. */
  float *popularity;
  float *discount;
} linevec_model;

/* Writes to call->message the shapes of the matrices that a model with these resolved options
 * needs, as a JSON object such as {"degree": [1000], "embedding": [1000, 128]}. */
linevec_status linevec_model_shapes(linevec_call *call, LINEVEC_CONST linevec_options *options,
                                    int64_t vertices);

/* Writes each relation's share of training, and what one of its edges then counts for. A relation
 * with no share of its own gets 1, less if it has few categories or a short pilot fit finds it to
 * be noise. linevec_fit does the same, so storing the shares in the relations saves it the pilot.
 * `options` may be NULL, for the defaults. */
linevec_status linevec_graph_shares(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                                    LINEVEC_CONST linevec_options *options, double *shares,
                                    double *per_edge);

/* Fills the model's matrices and loss. After a failure they hold nothing of use. With one kernel,
 * a seed gives the same bits at any number of threads. */
linevec_status linevec_fit(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                           linevec_model *model);

/* Fills `updated` with a model of `merged`, the result of linevec_graph_union on the `graph` that
 * `model` was fitted to. Only the vertices at or beside a new edge are trained, and `model` does
 * not change. `updated` needs the same options, and matrices of its own for the vertices of `merged`.
 * After a failure they hold nothing of use. */
linevec_status linevec_update(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                              LINEVEC_CONST linevec_model *model,
                              LINEVEC_CONST linevec_graph *merged, linevec_model *updated);

/* Writes "name: value" lines about the processor, the kernels and the build to call->message. */
linevec_status linevec_describe(linevec_call *call);

/* ---- Using a model ----
 * These calls only read the model, so it may be mapped read-only and shared between threads.
 * `graph` is the one that it was fitted to. Vertices are given by their rows.
 *
 * A search fills `k` places of `rows` and `scores` for each of its `count` queries, best first,
 * and the lowest row first among equals. A place that no vertex could fill has row -1 and score
 * -INFINITY. A query's result depends on neither the other queries nor the number of threads. */

/* Searches any `vertices` by `dim` matrix for each query's other rows of greatest cosine. Each of
 * the `types`, if there are any, is searched apart from the rest. Non-zero `unit` promises that each
 * row has length 1 or 0, which saves measuring them. `kernel` is as in linevec_options. */
linevec_status linevec_most_similar(linevec_call *call, LINEVEC_CONST float *vectors,
                                    int64_t vertices, int64_t dim, int64_t type_count,
                                    LINEVEC_CONST linevec_type *types, int64_t unit,
                                    LINEVEC_CONST char *kernel, int64_t count,
                                    LINEVEC_CONST int32_t *queries, int64_t k, int32_t *rows,
                                    float *scores);

/* Searches the same kind of matrix for the rows of greatest cosine with each of `count` finite
 * vectors. Unless they are NULL, `candidates` lists the only rows to search, distinct and
 * ascending, and `own` has for each query a row to leave out. */
linevec_status linevec_nearest(linevec_call *call, LINEVEC_CONST float *vectors, int64_t vertices,
                               int64_t dim, int64_t unit, LINEVEC_CONST char *kernel,
                               int64_t candidate_count, LINEVEC_CONST int32_t *candidates,
                               int64_t count, LINEVEC_CONST float *queries,
                               LINEVEC_CONST int32_t *own, int64_t k, int32_t *rows, float *scores);

/* Scores `count` edges by the mean over the orders of context[target] . vertex[source], times 1.5
 * at a depth above 1, plus 0.75 ln(popularity[target]). This estimates ln p(target | source), up to a
 * constant. */
linevec_status linevec_score_edges(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                                   LINEVEC_CONST linevec_model *model, int64_t count,
                                   LINEVEC_CONST int32_t *source, LINEVEC_CONST int32_t *target,
                                   float *scores);

/* Fills two matrices of `*width` columns, with a row for each vertex, so that queries[i] . items[j]
 * is the score of the edge from i to j. -1e30 stands for -INFINITY. If both are NULL, the call only
 * sets `*width`. */
linevec_status linevec_scoring_vectors(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                                       LINEVEC_CONST linevec_model *model, int64_t *width,
                                       float *queries, float *items);

/* What linevec_recommend leaves out. Zeros leave out the edges of `graph` alone. */
typedef struct {
  int64_t keep_known;         /* non-zero lets the edges of `graph` be recommended */
  const linevec_graph *edges; /* more edges between the same vertices, or NULL */
  int64_t count;
  const int32_t *vertices; /* `count` of them, ascending */
  int64_t candidate_count;
  const int32_t *candidates; /* the only vertices to offer, distinct and ascending; or NULL */
} linevec_exclusions;

/* Searches for each query's targets of highest linevec_score_edges. It never offers the query
 * itself, a vertex with no edge, or one that is not of the relation's other type. `exclude` may be
 * NULL, for zeros. */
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

/* Prepares edges of several relations for linevec_embed_new. `relation` has the index of each
 * edge's. The weights are scaled in place, so that those of one new vertex in a relation have the
 * mean `per_edge`, from linevec_graph_shares. */
linevec_status linevec_mix_links(linevec_call *call, int64_t relation_count,
                                 LINEVEC_CONST double *per_edge, int64_t edges,
                                 LINEVEC_CONST int32_t *added, LINEVEC_CONST int32_t *relation,
                                 double *weight);

/* linevec_recommend for `count` new vertices, whose edges are as for linevec_embed_new, and count
 * as known. All are at the end of the relation that graph->from_target says. One with no trained
 * neighbour is offered the most popular vertices. exclude->edges must be NULL. */
linevec_status linevec_recommend_new(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                                     LINEVEC_CONST linevec_model *model,
                                     LINEVEC_CONST linevec_exclusions *exclude, int64_t edges,
                                     LINEVEC_CONST int32_t *added, LINEVEC_CONST int32_t *known,
                                     LINEVEC_CONST double *weight, LINEVEC_CONST uint8_t *inward,
                                     int64_t count, int64_t k, int32_t *rows, float *scores);

/* ---- Outputs ----
 * Every file that the library writes appears whole or not at all: it is written beside `path`,
 * synced and renamed. A pipe, a device or /dev/stdout is a stream, and is written in place. These
 * calls lend that writer to formats of your own. */

/* Fails as linevec_output_open would, so that you can ask before long work. */
linevec_status linevec_output_check(linevec_call *call, LINEVEC_CONST char *path);

/* Starts an output. linevec_result_free ends it, and discards it unless it was committed. */
linevec_status linevec_output_open(linevec_call *call, LINEVEC_CONST char *path,
                                   linevec_result *output);

linevec_status linevec_output_write(linevec_call *call, linevec_result output,
                                    LINEVEC_CONST void *data, int64_t bytes);

linevec_status linevec_output_commit(linevec_call *call, linevec_result output);

/* ---- Vector files ---- */

/* The word2vec formats. */
enum { LINEVEC_VECTORS_AUTO = 0, LINEVEC_VECTORS_TEXT = 1, LINEVEC_VECTORS_BINARY = 2 };

/* Reads a word2vec file, plain, gzip or zstd, or standard input for "-". The result has VECTORS,
 * and INT_IDS or else ID_TEXT and ID_ENDS; `*dim` receives the length of a vector. */
linevec_status linevec_read_vectors(linevec_call *call, LINEVEC_CONST char *path, int64_t format,
                                    int64_t *dim, linevec_result *result);

/* LINEVEC_INVALID, naming the id, if a word2vec file could not hold these ids: one is empty, has
 * white space or over 1 MiB, or is written like another. */
linevec_status linevec_check_ids(linevec_call *call, LINEVEC_CONST linevec_ids *ids);

/* Writes a word2vec file of ids->count rows of `dim` values, TEXT or BINARY. */
linevec_status linevec_write_vectors(linevec_call *call, LINEVEC_CONST char *path,
                                     LINEVEC_CONST linevec_ids *ids, LINEVEC_CONST float *vectors,
                                     int64_t dim, int64_t format, int64_t gzip);

/* Writes a line "source<tab>target<tab>weight" for each entry of the graph. The ids must pass
 * linevec_check_ids. */
linevec_status linevec_write_edges(linevec_call *call, LINEVEC_CONST char *path,
                                   LINEVEC_CONST linevec_ids *ids,
                                   LINEVEC_CONST linevec_graph *graph, int64_t gzip);

/* An array in row-major order. `dtype` is NumPy's string for its type, such as "<f4". */
typedef struct {
  const char *name, *dtype;
  int64_t dimensions, shape[2];
  const void *data;
  int64_t bytes;
} linevec_npz_array;

/* Writes the arrays in NumPy's .npz format. */
linevec_status linevec_write_npz(linevec_call *call, LINEVEC_CONST char *path, int64_t count,
                                 LINEVEC_CONST linevec_npz_array *arrays);

/* Folds `bytes` of data into `*checksum`, the CRC-32 that a .npz file keeps. It starts as 0. */
linevec_status linevec_crc32(linevec_call *call, LINEVEC_CONST void *data, int64_t bytes,
                             int64_t *checksum);

/* ---- Saved graphs and models ----
 * These are the files of Python's save and load. A `kind` is "graph" or "model". */

typedef struct {
  const linevec_graph *graph;
  /* One list for all the vertices, or one for each type. With none, rows are saved as ids. */
  int64_t id_lists;
  const linevec_ids *ids;
  const linevec_model *model; /* or NULL, for a graph file */
  const char *parameters;     /* of a model: a JSON object that is only kept, or NULL or "" */
} linevec_saved;

linevec_status linevec_save(linevec_call *call, LINEVEC_CONST char *path,
                            LINEVEC_CONST linevec_saved *saved);

/* Reads a file and verifies all of it. `saved` then points to the library's memory, which lasts
 * until `result` is freed. */
linevec_status linevec_load(linevec_call *call, LINEVEC_CONST char *path, LINEVEC_CONST char *kind,
                            linevec_saved *saved, linevec_result *result);

/* Writes "graph", "model" or "checkpoint" to call->message if `path` is such a file, and otherwise
 * nothing. `*stream` receives 1 for a stream, which is left unread, and otherwise 0. */
linevec_status linevec_file_kind(linevec_call *call, LINEVEC_CONST char *path, int64_t *stream);

/* The result's HEADER is the state of the fit in a checkpoint, less its matrices. */
linevec_status linevec_checkpoint_header(linevec_call *call, LINEVEC_CONST char *path,
                                         linevec_result *result);

/* The next three load a file into memory of your own, which starts on a multiple of 8 bytes. */

typedef struct {
  void *data;
  int64_t bytes;
} linevec_buffer;

/* Opens a file. The result's HEADER has "arrays", each with a "name", "dtype" and "shape". */
linevec_status linevec_file_open(linevec_call *call, LINEVEC_CONST char *path,
                                 LINEVEC_CONST char *kind, linevec_result *file);

/* Fills a buffer for each of those arrays, and verifies them. A model's `options` are filled too.
 * The new HEADER adds the arrays' "starts" in the file, their "checksum", the "graph" (its
 * "directed", "types" and "relations") and any "parameters". */
linevec_status linevec_file_read(linevec_call *call, linevec_result file, int64_t count,
                                 LINEVEC_CONST linevec_buffer *buffers, linevec_options *options);

/* Gives that HEADER for a whole file that you have mapped; `name` is for messages. Without
 * `verify`, it checks sizes but reads no entry or matrix, so damage can give wrong answers. */
linevec_status linevec_file_view(linevec_call *call, LINEVEC_CONST char *name,
                                 LINEVEC_CONST char *kind, LINEVEC_CONST void *data, int64_t bytes,
                                 int64_t verify, linevec_options *options, linevec_result *result);

/* ---- Shards ----
 * The steps of a fit whose vertices are cut into shards of equal length, for a caller that moves
 * shards between machines, as linevec.distributed does. A block is the edges from one shard to
 * another: a linevec_graph whose rows are numbered in the first and whose targets in the second.
 * Only its arrays are read. An `order` here is 0 for the first and 1 for the second. */

typedef struct {
  const char *name;
  void *data;
  int64_t bytes;
} linevec_shard_array;

typedef struct {
  linevec_options options; /* of the whole fit */
  int64_t shards, index;
  int64_t rows;            /* the same in every shard, as are the types; spare rows have no edge */
  int64_t type_count;
  const linevec_type *types;
  int64_t directed, bipartite;
  int64_t weighted; /* whether any block has weights */
  int64_t mixed;    /* whether those are of several relations, scaled by linevec_shard_scales */
  int64_t array_count;
  const linevec_shard_array *arrays; /* at least those that the call uses */
} linevec_shard;

enum {
  LINEVEC_PLAN_CENSUS = 0,  /* the stages that measure the graph */
  LINEVEC_PLAN_FIT = 1,     /* those of the fit; needs the census, and resolves the options */
  LINEVEC_PLAN_TRAINING = 2 /* the schedule; needs the arrays that the training stage sums */
};

/* Gives a plan as JSON in LINEVEC_LAYOUT: the Arrays with their types and shapes, and the Stages,
 * as golib/line/stages.go describes them, or the schedule. */
linevec_status linevec_shard_plan(linevec_call *call, linevec_shard *shard, int64_t plan,
                                  linevec_result *result);

/* Runs a stage, by its place in a plan. Only a sweep takes a block, and the shard that it leads to. */
linevec_status linevec_shard_run(linevec_call *call, linevec_shard *shard, int64_t plan,
                                 int64_t stage, linevec_shard *to,
                                 LINEVEC_CONST linevec_graph *block);

/* Does one step's training on a block, in place. At a depth above 1 the block is from
 * linevec_shard_collect. Adds to `losses[3]` the samples, those measured, and their total loss. */
linevec_status linevec_shard_train(linevec_call *call, linevec_shard *shard, int64_t order,
                                   int64_t step, linevec_shard *to,
                                   LINEVEC_CONST linevec_graph *block, double *losses);

/* Fills in the weights that an order's walks follow along a block of a weighted graph. */
linevec_status linevec_shard_reweigh(linevec_call *call, linevec_shard *shard, int64_t order,
                                     linevec_shard *to, LINEVEC_CONST linevec_graph *block,
                                     float *weights);

/* Fills in each relation's share of training and the factor on its weights that gives it that,
 * from its entries and their total weight. `whole` has the types' sizes in the whole graph. */
linevec_status linevec_shard_scales(linevec_call *call, linevec_shard *whole, int64_t count,
                                    LINEVEC_CONST linevec_relation *relations,
                                    LINEVEC_CONST double *entries, LINEVEC_CONST double *weights,
                                    double *shares, double *scales);

/* Lays the blocks that leave a shard side by side, so that row r of shard s is the target
 * s * rows + r. `tables`, for drawing by weight, is as long as `targets`; NULL without weights. */
linevec_status linevec_shard_join(linevec_call *call, linevec_shard *shard,
                                  LINEVEC_CONST linevec_graph *blocks, int64_t *offsets,
                                  int32_t *targets, int32_t *tables);

/* Moves a leg's walks one hop along the shard's joined edges. `shape[2]` has the number of walks
 * and the values in each: first call with `out` NULL, and with the number if `hop` is above 0, to
 * fill it in. `walks`, which hop 0 lacks, is overwritten. Those that reach shard s are the rows of
 * `out` from bounds[s] up to bounds[s + 1], and each begins with its start and where it is now. */
linevec_status linevec_shard_walk(linevec_call *call, linevec_shard *shard, int64_t order,
                                  int64_t leg, int64_t hop, LINEVEC_CONST linevec_graph *edges,
                                  LINEVEC_CONST int32_t *tables, int32_t *walks, int64_t *shape,
                                  int32_t *out, int64_t *bounds);

/* Turns the first two values of each walk that reached the shard into the blocks that lead to it,
 * end to end: `offsets` has shards * rows + 1 items. */
linevec_status linevec_shard_collect(linevec_call *call, linevec_shard *shard, int64_t count,
                                     LINEVEC_CONST int32_t *pairs, int64_t *offsets,
                                     int32_t *targets);

/* Sorts `count` keys stably by key / size, which is below `groups`. The positions of group g's
 * keys are then order[bounds[g]] up to order[bounds[g + 1]]. */
linevec_status linevec_shard_group(linevec_call *call, int64_t count, LINEVEC_CONST int32_t *keys,
                                   int64_t size, int64_t groups, int64_t *order, int64_t *bounds);

#ifdef __cplusplus
}
#endif
#endif
