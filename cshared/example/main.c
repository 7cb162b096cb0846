/* Embeds two cliques joined by one edge, and checks that the vectors tell them apart.
 * Given a path, it also saves the model there and loads it again.
 * `make test-c` compiles and runs it. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "linevec.h"

constexpr int CLIQUE = 10;
constexpr int VERTICES = 2 * CLIQUE;
constexpr int EDGES = CLIQUE * (CLIQUE - 1) + 1;
constexpr int DIM = 16;

static linevec_call call; /* all zeros: use every core */

static void require(bool ok, const char *message) {
  if (!ok) {
    fprintf(stderr, "example: %s\n", message);
    exit(1);
  }
}

static void check(linevec_status status) { require(status == LINEVEC_OK, call.message); }

/* Moves one part of a result into memory that the caller frees. */
static void *take(linevec_result result, int64_t part) {
  int64_t bytes;
  check(linevec_result_size(&call, result, part, &bytes));
  void *buffer = malloc(bytes);
  check(linevec_result_take(&call, result, part, buffer, bytes));
  return buffer;
}

static linevec_graph two_cliques() {
  int32_t source[EDGES] = {0}, target[EDGES] = {CLIQUE}; /* edge 0 is the bridge */
  int edges = 1;
  for (int u = 0; u < VERTICES; u++) {
    for (int v = u + 1; v / CLIQUE == u / CLIQUE; v++) {
      source[edges] = u;
      target[edges++] = v;
    }
  }
  linevec_result result;
  check(linevec_graph_from_edges(&call, edges, source, target, nullptr, VERTICES, LINEVEC_UNDIRECTED,
                                 0, nullptr, &result));
  linevec_graph graph = {.vertices = VERTICES};
  graph.offsets = take(result, LINEVEC_OFFSETS);
  graph.targets = take(result, LINEVEC_TARGETS);
  check(linevec_result_free(&call, result));
  return graph;
}

static float dot(const float *a, const float *b) {
  float sum = 0;
  for (int i = 0; i < DIM; i++) sum += a[i] * b[i];
  return sum;
}

/* The file is one that Python's LINE.load opens too. With no ids given, they are the rows. */
static void save_and_load(const char *path, const linevec_graph *graph, const linevec_model *model) {
  check(linevec_save(&call, path, &(linevec_saved){.graph = graph, .model = model}));

  linevec_saved loaded;
  linevec_result memory;
  check(linevec_load(&call, path, "model", &loaded, &memory));
  require(memcmp(loaded.model->embedding, model->embedding, sizeof(float[VERTICES][DIM])) == 0 &&
              loaded.ids[0].ints[VERTICES - 1] == VERTICES - 1,
          "the model came back changed");
  int32_t source = 1, target = 2;
  float before, after;
  check(linevec_score_edges(&call, graph, model, 1, &source, &target, &before));
  check(linevec_score_edges(&call, loaded.graph, loaded.model, 1, &source, &target, &after));
  require(after == before, "the loaded model scores differently");
  check(linevec_result_free(&call, memory)); /* and with it, all that `loaded` points to */
}

int main(int argc, char **argv) {
  require(linevec_abi() == LINEVEC_ABI, "the library and the header are of different versions");
  linevec_graph graph = two_cliques();

  /* The second order has half of the columns, so its context has DIM / 2. */
  static float embedding[VERTICES][DIM], vertex[VERTICES][DIM], context[VERTICES][DIM / 2];
  static float degree[VERTICES], whitening[DIM + 1][DIM];
  linevec_model model = {.vertices = VERTICES, .embedding = embedding[0], .vertex = vertex[0],
                         .context = context[0], .degree = degree, .whitening = whitening[0]};
  check(linevec_options_init(&call, 0, &model.options));
  model.options.dim = DIM;
  model.options.seed = 1;
  check(linevec_options_resolve(&call, &graph, &model.options));
  check(linevec_fit(&call, &graph, &model));

  float least_within = 1, most_between = -1;
  for (int u = 0; u < VERTICES; u++) {
    require(fabsf(dot(embedding[u], embedding[u]) - 1) < 1e-4f, "a row is not of unit length");
    for (int v = 0; v < u; v++) {
      float cosine = dot(embedding[u], embedding[v]);
      if (u / CLIQUE == v / CLIQUE) {
        least_within = fminf(least_within, cosine);
      } else {
        most_between = fmaxf(most_between, cosine);
      }
    }
  }
  printf("cosines: at least %.2f within a clique, at most %.2f between them\n", least_within,
         most_between);
  require(least_within > most_between, "the cliques are not apart");
  if (argc > 1) save_and_load(argv[1], &graph, &model);
  require(linevec_result_count() == 0, "a handle was leaked");

  free((void *)graph.offsets);
  free((void *)graph.targets);
  return 0;
}
