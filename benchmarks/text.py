"""The paper's language network, beside skip-gram."""

from argparse import ArgumentParser, Namespace
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.preprocessing import normalize

from linevec import LINE, Graph, evaluate

from . import datasets
from .measure import alternate, isolated, timed
from .report import Report, spread

ORDERS = {"1": 1, "2": 2, "both": "both"}
PROBES = ["good", "information", "graph", "learn", "river"]


def arguments(parser: ArgumentParser) -> None:
    choices = ["skip-gram", *ORDERS]
    parser.add_argument("--only", nargs="+", choices=choices, default=choices)
    parser.set_defaults(runs=1)


def run(args: Namespace, report: Report) -> None:
    found = datasets.find(args, report, ["text-wikipedia-schools", "word-eval"])
    if len(found) < 2:
        return
    data, tests = found[0], found[1].edges.parent
    documents = pd.read_csv(data.edges.with_name("docs.tsv.gz"), sep="\t", header=None, dtype=str)
    documents = documents.set_index(0)[1].head(max(round(len(documents) * args.size), 100))
    corpus = args.cache / "corpus.txt"
    corpus.write_text("\n".join(documents), encoding="utf-8")

    cases = {f"order {o}": partial(ours, ORDERS[o]) for o in args.only if o in ORDERS}
    if "skip-gram" in args.only and find_spec("gensim"):
        cases["skip-gram"] = skip_gram
    elif "skip-gram" in args.only:
        report.skip("skip-gram", "gensim is not installed")
    apart = {n: partial(isolated, timed, case, corpus, args.threads) for n, case in cases.items()}
    results = alternate(apart, args.runs)

    counter = CountVectorizer(analyzer=str.split, dtype=np.float32)
    counts = counter.fit_transform(documents)
    labels = pd.concat(data.label_pairs(), axis=1)
    labels = labels[labels[0].isin(documents.index)]

    def scores(words: Any, vectors: Any) -> dict[str, float]:
        table = evaluate.word_analogies((words, vectors), tests / "questions-words.txt")
        means = counts[:, [counter.vocabulary_[word] for word in words]] @ normalize(vectors)
        classes = evaluate.node_classification(
            (documents.index, means), labels[0], labels[1], train_shares=0.5, n_jobs=args.threads
        )
        return {
            "analogies, %": 100 * table.accuracy["total"],
            "WordSim-353": word_similarity(words, vectors, tests / "wordsim353.tsv"),
            "documents' Micro-F1, %": 100 * classes.micro_f1.iloc[0],
            "Macro-F1, %": 100 * classes.macro_f1.iloc[0],
        }

    def row(name: str) -> dict[str, Any]:
        outcomes, peaks = zip(*results[name], strict=True)
        embeddings, seconds = zip(*outcomes, strict=True)
        table = pd.DataFrame([scores(*each) for each in embeddings])
        cells = {column: spread(table[column], np.mean) for column in table}
        return {"method": name, **cells, "seconds": spread(seconds), "peak MB": max(peaks)}

    report.say(
        f"{len(documents):,} documents of {counts.sum(dtype=float):,.0f} words. Window 5, minimum "
        "count 5 and 128 columns, with other settings default. Seconds run from the text file, so "
        "they include building the graph. A document is the mean of its words, and half of the "
        "documents train the classifier."
    )
    report.table("Word vectors", map(row, results))
    first = {name: runs[0][0][0] for name, runs in results.items()}
    nearby = ({"word": w, **{n: nearest(*e, w) for n, e in first.items()}} for w in PROBES)
    report.table("Nearest words", nearby)


def ours(order: int | str, corpus: Path, threads: int, seed: int) -> tuple[Any, Any]:
    graph = Graph.from_text(corpus, n_jobs=threads, verbose=False)
    model = LINE(order=order, n_jobs=threads, random_state=seed, verbose=False).fit(graph)
    return model.nodes_, model.embedding_


def skip_gram(corpus: Path, threads: int, seed: int) -> tuple[Any, Any]:
    from gensim.models import Word2Vec

    model = Word2Vec(corpus_file=str(corpus), vector_size=128, sg=1, workers=threads, seed=seed)
    return np.array(model.wv.index_to_key, object), model.wv.vectors


def word_similarity(words: Any, vectors: Any, path: Path) -> float:
    """Spearman's correlation of cosine with people's ratings, over the pairs that have vectors."""
    pairs = pd.read_csv(path, sep="\t", comment="#", header=None)
    a, b = (pd.Index(words).get_indexer(pairs[column].str.lower()) for column in (0, 1))
    cosine = pd.Series((normalize(vectors[a]) * normalize(vectors[b])).sum(axis=1))
    return cosine[(a >= 0) & (b >= 0)].corr(pairs[2], method="spearman")


def nearest(words: Any, vectors: Any, word: str) -> str:
    if word not in words:
        return ""
    closeness = normalize(vectors) @ vectors[words == word][0]
    return ", ".join(words[np.argsort(-closeness)[1:6]])
