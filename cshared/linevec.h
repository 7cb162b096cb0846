/* linevec: LINE graph embedding. The C interface.
 *
 * Every scalar is an int64_t or a double. Buffers belong to the caller: the library works on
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

#define LINEVEC_ABI 1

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
  int64_t os_error;    /* out: the system's error number with LINEVEC_IO, or 0 */
  char message[2048];  /* out: UTF-8 */
} linevec_call;

/* ---- Results ----
 * A call whose output has no size known in advance returns a handle to it. Ask for the size of
 * each part, take the part into a buffer of your own, then free the handle. */

typedef int64_t linevec_result;
enum {
  LINEVEC_OFFSETS = 0,  /* int64_t: linevec_graph.offsets */
  LINEVEC_TARGETS = 1,  /* int32_t: linevec_graph.targets */
  LINEVEC_WEIGHTS = 2,  /* float: linevec_graph.weights; empty when all are 1 */
  LINEVEC_SHAPE = 3,    /* int64_t[2]: linevec_graph.directed and .left */
  LINEVEC_INT_IDS = 4,  /* int64_t: each vertex's id, when the ids are integers */
  LINEVEC_ID_TEXT = 5,  /* char: otherwise the ids as UTF-8, end to end */
  LINEVEC_ID_ENDS = 6,  /* int64_t: where each id ends in LINEVEC_ID_TEXT */
  LINEVEC_VECTORS = 7,  /* float: one row for each id */
  LINEVEC_LAYOUT = 8    /* char: how a file was understood, in words */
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

/* An adjacency matrix in compressed sparse row form. An undirected graph stores each edge in
 * both directions, and a self-loop once. */
typedef struct {
  int64_t vertices;
  const int64_t *offsets; /* vertices + 1; vertex v has entries offsets[v] to offsets[v + 1] */
  const int32_t *targets; /* ascending and distinct within a vertex */
  const float *weights;   /* positive and finite, or NULL when all are 1 */
  int64_t directed;
  int64_t left; /* of a bipartite graph: the vertices below it are the source side; otherwise 0 */
} linevec_graph;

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
  int64_t seed;
  char kernel[16]; /* "avx512", "avx2", "neon", "go", or "" for the fastest */
} linevec_options;

/* The options that need no tuning; or, if `paper` is an order, the paper's for that order. */
linevec_status linevec_options_init(linevec_call *call, int64_t paper, linevec_options *options);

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
} linevec_model;

/* Fills the model's matrices and loss. After a failure they hold nothing of use. With one kernel,
 * a seed gives the same bits at any number of threads. */
linevec_status linevec_fit(linevec_call *call, LINEVEC_CONST linevec_graph *graph,
                           linevec_model *model);

/* Writes "name: value" lines about the processor, the kernels and the build to call->message. */
linevec_status linevec_describe(linevec_call *call);

#ifdef __cplusplus
}
#endif
#endif
