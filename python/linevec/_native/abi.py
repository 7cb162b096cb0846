# Generated from cshared/linevec.h by `make generate`. Do not edit.
"""The constants, structures and prototypes of linevec.h, which documents them."""

import ctypes
from typing import Any

from .pointers import Struct, buffer

ABI = 2
OK = 0
INVALID = 1
MEMORY = 2
IO = 3
CANCELLED = 4
INTERNAL = 5
OFFSETS = 0
TARGETS = 1
WEIGHTS = 2
SHAPE = 3
INT_IDS = 4
ID_TEXT = 5
ID_ENDS = 6
VECTORS = 7
LAYOUT = 8
HEADER = 9
ENTITIES = 0
CATEGORIES = 1
BINS = 2
UNDIRECTED = 0
DIRECTED = 1
DIRECTED_IF_ASYMMETRIC = 2
RELATION_PARTS = 256
MAX_BINS = 10
ANY_FORMAT = 0
EDGELIST = 1
ADJLIST = 2
MATRIX_MARKET = 3
REFERENCE = 4
AS_FILE = 0
NO = 1
YES = 2
COLONS = 128
AUTO = -1
FIRST = 1
SECOND = 2
BOTH = 3
LOSS_POINTS = 100
VECTORS_AUTO = 0
VECTORS_TEXT = 1
VECTORS_BINARY = 2
PLAN_CENSUS = 0
PLAN_FIT = 1
PLAN_TRAINING = 2

# The number and the dtype of each part of a result.
PARTS = {
    "offsets": (OFFSETS, "int64"),
    "targets": (TARGETS, "int32"),
    "weights": (WEIGHTS, "float32"),
    "shape": (SHAPE, "int64"),
    "int_ids": (INT_IDS, "int64"),
    "id_text": (ID_TEXT, "uint8"),
    "id_ends": (ID_ENDS, "int64"),
    "vectors": (VECTORS, "float32"),
    "layout": (LAYOUT, "uint8"),
    "header": (HEADER, "uint8"),
}


class Call(Struct):
    _fields_ = (
        ("threads", ctypes.c_int64),
        ("cancel", ctypes.c_int64),
        ("done", ctypes.c_int64),
        ("total", ctypes.c_int64),
        ("loss", ctypes.c_double),
        ("os_error", ctypes.c_int64),
        ("message", ctypes.c_char * 2048),
        ("mentions", ctypes.c_char * 2048),
        ("warned", ctypes.c_int64),
        ("warning", ctypes.c_char * 1024),
    )


class Type(Struct):
    _fields_ = (
        ("name", buffer("uint8")),
        ("vertices", ctypes.c_int64),
        ("kind", ctypes.c_int64),
    )


class Relation(Struct):
    _fields_ = (
        ("name", buffer("uint8")),
        ("source", ctypes.c_int64),
        ("target", ctypes.c_int64),
        ("directed", ctypes.c_int64),
        ("share", ctypes.c_double),
        ("offsets", buffer("int64")),
        ("targets", buffer("int32")),
        ("weights", buffer("float32")),
    )


class Graph(Struct):
    _fields_ = (
        ("vertices", ctypes.c_int64),
        ("offsets", buffer("int64")),
        ("targets", buffer("int32")),
        ("weights", buffer("float32")),
        ("directed", ctypes.c_int64),
        ("type_count", ctypes.c_int64),
        ("types", ctypes.POINTER(Type)),
        ("relation_count", ctypes.c_int64),
        ("relations", ctypes.POINTER(Relation)),
        ("relation", ctypes.c_int64),
        ("from_target", ctypes.c_int64),
    )


class Table(Struct):
    _fields_ = (
        ("edges", ctypes.c_int64),
        ("source", buffer("int32")),
        ("target", buffer("int32")),
        ("weight", buffer("float64")),
    )


class TextColumn(Struct):
    _fields_ = (
        ("text", buffer("uint8")),
        ("offsets", buffer("int64")),
        ("ranks", buffer("int32")),
    )


class Column(Struct):
    _fields_ = (
        ("name", buffer("uint8")),
        ("number", ctypes.c_int64),
    )


class ReadOptions(Struct):
    _fields_ = (
        ("format", ctypes.c_int64),
        ("directed", ctypes.c_int64),
        ("bipartite", ctypes.c_int64),
        ("header", ctypes.c_int64),
        ("source", Column),
        ("target", Column),
        ("weight", Column),
        ("unweighted", ctypes.c_int64),
        ("delimiter", ctypes.c_int64),
        ("encoding", buffer("uint8")),
    )


class Ids(Struct):
    _fields_ = (
        ("count", ctypes.c_int64),
        ("ints", buffer("int64")),
        ("text", buffer("uint8")),
        ("ends", buffer("int64")),
        ("json", buffer("uint8")),
    )


class Options(Struct):
    _fields_ = (
        ("dim", ctypes.c_int64),
        ("order", ctypes.c_int64),
        ("samples", ctypes.c_int64),
        ("negative", ctypes.c_int64),
        ("sharing", ctypes.c_int64),
        ("rate", ctypes.c_double * 2),
        ("depth", ctypes.c_int64 * 2),
        ("smoothing", ctypes.c_int64 * 2),
        ("damping", ctypes.c_double),
        ("normalize", ctypes.c_int64),
        ("warm", ctypes.c_int64),
        ("seed", ctypes.c_uint64),
        ("kernel", ctypes.c_char * 16),
        ("offset", ctypes.c_double),
        ("decay", ctypes.c_double),
        ("balance", ctypes.c_int64),
    )


class Model(Struct):
    _fields_ = (
        ("options", Options),
        ("vertices", ctypes.c_int64),
        ("embedding", buffer("float32")),
        ("vertex", buffer("float32")),
        ("context", buffer("float32")),
        ("degree", buffer("float32")),
        ("whitening", buffer("float32")),
        ("checkpoint", buffer("uint8")),
        ("any_seed", ctypes.c_int64),
        ("loss_points", ctypes.c_int64),
        ("loss", ctypes.c_double * LOSS_POINTS),
        ("popularity", buffer("float32")),
        ("discount", buffer("float32")),
    )


class Exclusions(Struct):
    _fields_ = (
        ("keep_known", ctypes.c_int64),
        ("edges", ctypes.POINTER(Graph)),
        ("count", ctypes.c_int64),
        ("vertices", buffer("int32")),
        ("candidate_count", ctypes.c_int64),
        ("candidates", buffer("int32")),
    )


class NpzArray(Struct):
    _fields_ = (
        ("name", buffer("uint8")),
        ("dtype", buffer("uint8")),
        ("dimensions", ctypes.c_int64),
        ("shape", ctypes.c_int64 * 2),
        ("data", buffer(None)),
        ("bytes", ctypes.c_int64),
    )


class Saved(Struct):
    _fields_ = (
        ("graph", ctypes.POINTER(Graph)),
        ("id_lists", ctypes.c_int64),
        ("ids", ctypes.POINTER(Ids)),
        ("model", ctypes.POINTER(Model)),
        ("parameters", buffer("uint8")),
    )


class Buffer(Struct):
    _fields_ = (
        ("data", buffer(None)),
        ("bytes", ctypes.c_int64),
    )


class ShardArray(Struct):
    _fields_ = (
        ("name", buffer("uint8")),
        ("data", buffer(None)),
        ("bytes", ctypes.c_int64),
    )


class Shard(Struct):
    _fields_ = (
        ("options", Options),
        ("shards", ctypes.c_int64),
        ("index", ctypes.c_int64),
        ("rows", ctypes.c_int64),
        ("type_count", ctypes.c_int64),
        ("types", ctypes.POINTER(Type)),
        ("directed", ctypes.c_int64),
        ("bipartite", ctypes.c_int64),
        ("weighted", ctypes.c_int64),
        ("mixed", ctypes.c_int64),
        ("array_count", ctypes.c_int64),
        ("arrays", ctypes.POINTER(ShardArray)),
    )


# Each function's argtypes. All return an int64_t.
PROTOTYPES: dict[str, list[Any]] = {
    "linevec_abi": [],
    "linevec_result_size": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # result
        ctypes.c_int64,  # part
        buffer("int64"),  # bytes
    ],
    "linevec_result_take": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # result
        ctypes.c_int64,  # part
        buffer(None),  # out
        ctypes.c_int64,  # bytes
    ],
    "linevec_result_free": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # result
    ],
    "linevec_result_count": [],
    "linevec_check_memory": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # what
        ctypes.c_double,  # bytes
    ],
    "linevec_graph_from_edges": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # edges
        buffer("int32"),  # source
        buffer("int32"),  # target
        buffer("float64"),  # weight
        ctypes.c_int64,  # vertices
        ctypes.c_int64,  # directed
        ctypes.c_int64,  # sources
        buffer("int64"),  # fault
        buffer("int64"),  # result
    ],
    "linevec_graph_from_relations": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # type_count
        ctypes.POINTER(Type),  # types
        ctypes.c_int64,  # relation_count
        ctypes.POINTER(Relation),  # relations
        ctypes.POINTER(Table),  # tables
        buffer("int64"),  # fault
        buffer("int64"),  # result
    ],
    "linevec_graph_union": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.POINTER(Graph),  # more
        buffer("int64"),  # fault
        buffer("int64"),  # result
    ],
    "linevec_bin": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # count
        buffer("float64"),  # values
        buffer("int64"),  # bins
        buffer("float64"),  # lows
        buffer("int32"),  # out
    ],
    "linevec_renumber": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # rows
        buffer("int32"),  # source
        buffer("int32"),  # target
        ctypes.c_int64,  # bound
        buffer("int32"),  # order
        buffer("int64"),  # count
    ],
    "linevec_number_text": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # rows
        ctypes.POINTER(TextColumn),  # source
        ctypes.POINTER(TextColumn),  # target
        buffer("int64"),  # result
    ],
    "linevec_graph_check": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
    ],
    "linevec_hash": [
        ctypes.POINTER(Call),  # call
        buffer(None),  # data
        ctypes.c_int64,  # bytes
        buffer("int64"),  # digest
    ],
    "linevec_densify": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.c_int64,  # min_neighbors
        buffer("int64"),  # result
    ],
    "linevec_reconstruct": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.c_int64,  # depth
        ctypes.c_int64,  # threshold
        buffer("int64"),  # result
    ],
    "linevec_read_edges": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        ctypes.POINTER(ReadOptions),  # options
        buffer("int64"),  # result
    ],
    "linevec_read_edge_files": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # count
        ctypes.POINTER(ctypes.c_char_p),  # paths
        ctypes.POINTER(ReadOptions),  # options
        buffer("int64"),  # result
    ],
    "linevec_peek": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        ctypes.POINTER(ReadOptions),  # options
        buffer("int64"),  # result
    ],
    "linevec_choose_columns": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # count
        ctypes.POINTER(ctypes.c_char_p),  # names
        ctypes.c_int64,  # rows
        ctypes.POINTER(ctypes.c_char_p),  # values
        ctypes.POINTER(ReadOptions),  # options
        buffer("int64"),  # chosen
    ],
    "linevec_batches_start": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # directed
        ctypes.c_int64,  # bipartite
        buffer("int64"),  # batches
    ],
    "linevec_batches_add": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # batches
        ctypes.POINTER(Ids),  # source
        ctypes.POINTER(Ids),  # target
        buffer("float64"),  # weight
    ],
    "linevec_batches_finish": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # batches
        buffer("int64"),  # result
    ],
    "linevec_weight_column": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # count
        ctypes.POINTER(ctypes.c_char_p),  # names
        buffer("int64"),  # numeric
        buffer("int64"),  # column
    ],
    "linevec_read_text": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        ctypes.c_int64,  # window
        ctypes.c_int64,  # min_count
        ctypes.c_int64,  # separated
        buffer("int64"),  # result
    ],
    "linevec_options_init": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # paper
        ctypes.POINTER(Options),  # options
    ],
    "linevec_options_set": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # json
        ctypes.POINTER(Options),  # options
    ],
    "linevec_options_get": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Options),  # options
    ],
    "linevec_options_resume": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        ctypes.POINTER(Options),  # options
    ],
    "linevec_options_resolve": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.POINTER(Options),  # options
    ],
    "linevec_model_shapes": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Options),  # options
        ctypes.c_int64,  # vertices
    ],
    "linevec_graph_shares": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.POINTER(Options),  # options
        buffer("float64"),  # shares
        buffer("float64"),  # per_edge
    ],
    "linevec_fit": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.POINTER(Model),  # model
    ],
    "linevec_update": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.POINTER(Model),  # model
        ctypes.POINTER(Graph),  # merged
        ctypes.POINTER(Model),  # updated
    ],
    "linevec_describe": [
        ctypes.POINTER(Call),  # call
    ],
    "linevec_most_similar": [
        ctypes.POINTER(Call),  # call
        buffer("float32"),  # vectors
        ctypes.c_int64,  # vertices
        ctypes.c_int64,  # dim
        ctypes.c_int64,  # type_count
        ctypes.POINTER(Type),  # types
        ctypes.c_int64,  # unit
        buffer("uint8"),  # kernel
        ctypes.c_int64,  # count
        buffer("int32"),  # queries
        ctypes.c_int64,  # k
        buffer("int32"),  # rows
        buffer("float32"),  # scores
    ],
    "linevec_nearest": [
        ctypes.POINTER(Call),  # call
        buffer("float32"),  # vectors
        ctypes.c_int64,  # vertices
        ctypes.c_int64,  # dim
        ctypes.c_int64,  # unit
        buffer("uint8"),  # kernel
        ctypes.c_int64,  # candidate_count
        buffer("int32"),  # candidates
        ctypes.c_int64,  # count
        buffer("float32"),  # queries
        buffer("int32"),  # own
        ctypes.c_int64,  # k
        buffer("int32"),  # rows
        buffer("float32"),  # scores
    ],
    "linevec_score_edges": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.POINTER(Model),  # model
        ctypes.c_int64,  # count
        buffer("int32"),  # source
        buffer("int32"),  # target
        buffer("float32"),  # scores
    ],
    "linevec_scoring_vectors": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.POINTER(Model),  # model
        buffer("int64"),  # width
        buffer("float32"),  # queries
        buffer("float32"),  # items
    ],
    "linevec_recommend": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.POINTER(Model),  # model
        ctypes.POINTER(Exclusions),  # exclude
        ctypes.c_int64,  # count
        buffer("int32"),  # queries
        ctypes.c_int64,  # k
        buffer("int32"),  # rows
        buffer("float32"),  # scores
    ],
    "linevec_embed_new": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.POINTER(Model),  # model
        ctypes.c_int64,  # edges
        buffer("int32"),  # added
        buffer("int32"),  # known
        buffer("float64"),  # weight
        buffer("uint8"),  # inward
        ctypes.c_int64,  # count
        buffer("float32"),  # out
    ],
    "linevec_mix_links": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # relation_count
        buffer("float64"),  # per_edge
        ctypes.c_int64,  # edges
        buffer("int32"),  # added
        buffer("int32"),  # relation
        buffer("float64"),  # weight
    ],
    "linevec_recommend_new": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Graph),  # graph
        ctypes.POINTER(Model),  # model
        ctypes.POINTER(Exclusions),  # exclude
        ctypes.c_int64,  # edges
        buffer("int32"),  # added
        buffer("int32"),  # known
        buffer("float64"),  # weight
        buffer("uint8"),  # inward
        ctypes.c_int64,  # count
        ctypes.c_int64,  # k
        buffer("int32"),  # rows
        buffer("float32"),  # scores
    ],
    "linevec_output_check": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
    ],
    "linevec_output_open": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        buffer("int64"),  # output
    ],
    "linevec_output_write": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # output
        buffer(None),  # data
        ctypes.c_int64,  # bytes
    ],
    "linevec_output_commit": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # output
    ],
    "linevec_read_vectors": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        ctypes.c_int64,  # format
        buffer("int64"),  # dim
        buffer("int64"),  # result
    ],
    "linevec_check_ids": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Ids),  # ids
    ],
    "linevec_write_vectors": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        ctypes.POINTER(Ids),  # ids
        buffer("float32"),  # vectors
        ctypes.c_int64,  # dim
        ctypes.c_int64,  # format
        ctypes.c_int64,  # gzip
    ],
    "linevec_write_edges": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        ctypes.POINTER(Ids),  # ids
        ctypes.POINTER(Graph),  # graph
        ctypes.c_int64,  # gzip
    ],
    "linevec_write_npz": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        ctypes.c_int64,  # count
        ctypes.POINTER(NpzArray),  # arrays
    ],
    "linevec_crc32": [
        ctypes.POINTER(Call),  # call
        buffer(None),  # data
        ctypes.c_int64,  # bytes
        buffer("int64"),  # checksum
    ],
    "linevec_save": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        ctypes.POINTER(Saved),  # saved
    ],
    "linevec_load": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        buffer("uint8"),  # kind
        ctypes.POINTER(Saved),  # saved
        buffer("int64"),  # result
    ],
    "linevec_file_kind": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        buffer("int64"),  # stream
    ],
    "linevec_checkpoint_header": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        buffer("int64"),  # result
    ],
    "linevec_file_open": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # path
        buffer("uint8"),  # kind
        buffer("int64"),  # file
    ],
    "linevec_file_read": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # file
        ctypes.c_int64,  # count
        ctypes.POINTER(Buffer),  # buffers
        ctypes.POINTER(Options),  # options
    ],
    "linevec_file_view": [
        ctypes.POINTER(Call),  # call
        buffer("uint8"),  # name
        buffer("uint8"),  # kind
        buffer(None),  # data
        ctypes.c_int64,  # bytes
        ctypes.c_int64,  # verify
        ctypes.POINTER(Options),  # options
        buffer("int64"),  # result
    ],
    "linevec_shard_plan": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Shard),  # shard
        ctypes.c_int64,  # plan
        buffer("int64"),  # result
    ],
    "linevec_shard_run": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Shard),  # shard
        ctypes.c_int64,  # plan
        ctypes.c_int64,  # stage
        ctypes.POINTER(Shard),  # to
        ctypes.POINTER(Graph),  # block
    ],
    "linevec_shard_train": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Shard),  # shard
        ctypes.c_int64,  # order
        ctypes.c_int64,  # step
        ctypes.POINTER(Shard),  # to
        ctypes.POINTER(Graph),  # block
        buffer("float64"),  # losses
    ],
    "linevec_shard_reweigh": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Shard),  # shard
        ctypes.c_int64,  # order
        ctypes.POINTER(Shard),  # to
        ctypes.POINTER(Graph),  # block
        buffer("float32"),  # weights
    ],
    "linevec_shard_scales": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Shard),  # whole
        ctypes.c_int64,  # count
        ctypes.POINTER(Relation),  # relations
        buffer("float64"),  # entries
        buffer("float64"),  # weights
        buffer("float64"),  # shares
        buffer("float64"),  # scales
    ],
    "linevec_shard_join": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Shard),  # shard
        ctypes.POINTER(Graph),  # blocks
        buffer("int64"),  # offsets
        buffer("int32"),  # targets
        buffer("int32"),  # tables
    ],
    "linevec_shard_walk": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Shard),  # shard
        ctypes.c_int64,  # order
        ctypes.c_int64,  # leg
        ctypes.c_int64,  # hop
        ctypes.POINTER(Graph),  # edges
        buffer("int32"),  # tables
        buffer("int32"),  # walks
        buffer("int64"),  # shape
        buffer("int32"),  # out
        buffer("int64"),  # bounds
    ],
    "linevec_shard_collect": [
        ctypes.POINTER(Call),  # call
        ctypes.POINTER(Shard),  # shard
        ctypes.c_int64,  # count
        buffer("int32"),  # pairs
        buffer("int64"),  # offsets
        buffer("int32"),  # targets
    ],
    "linevec_shard_group": [
        ctypes.POINTER(Call),  # call
        ctypes.c_int64,  # count
        buffer("int32"),  # keys
        ctypes.c_int64,  # size
        ctypes.c_int64,  # groups
        buffer("int64"),  # order
        buffer("int64"),  # bounds
    ],
}
