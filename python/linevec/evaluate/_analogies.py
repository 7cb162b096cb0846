"""Word analogies: a is to b as c is to what?"""

import os
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from .._model.similar import nearest
from .._native import StrPath, check_count
from ._inputs import as_embedding
from ._rank import best_allowed


def word_analogies(
    embedding: Any, questions: StrPath, *, max_words: int | None = None, n_jobs: int | None = None
) -> pd.DataFrame:
    """Score the answers to a file of analogies, in the format of word2vec's questions-words.txt.

    The answer to `a b c ?` is the word, other than those three, nearest in angle to b − a + c.
    Case is ignored: of several spellings, the first in the embedding stands for the word.
    These are the rules of gensim's `evaluate_word_analogies`, whose limit is `max_words=300_000`.

    Parameters
    ----------
    embedding : fitted LINE or (ids, vectors)
    questions : path
        UTF-8 text with four words a line. A line `: name` opens a section.
    max_words : int, optional
        Use only this many of the embedding's first words. All by default.
    n_jobs : int, optional
        Threads; every usable core by default.

    Returns
    -------
    DataFrame
        A row for each section, then "total": its `questions`, those `answered` because all four
        words have vectors, those `correct`, and the `accuracy` among the answered.

    Examples
    --------
    >>> from pathlib import Path
    >>> from linevec import evaluate
    >>> _ = Path("questions.txt").write_text("man woman king queen")
    >>> words = ["man", "woman", "king", "queen", "apple"]
    >>> vectors = [[1, 0, 0], [0, 1, 0], [1, 0, 1], [0, 1, 1], [-1, -1, 0]]
    >>> evaluate.word_analogies((words, vectors), "questions.txt")["accuracy"].tolist()
    [1.0, 1.0]
    """
    if max_words is not None:
        check_count("max_words", max_words)
    found = as_embedding(embedding)
    sections, asked = _read_questions(questions)
    spellings = [str(word).upper() for word in found.ids.values[:max_words].tolist()]
    word_of_row, words = pd.factorize(np.array(spellings, object))
    quads = pd.Index(words, dtype=object).get_indexer(np.array(asked, object)).reshape(-1, 4)
    answered = (quads >= 0).all(axis=1)
    if not answered.any():
        raise ValueError(f"no question in {os.fspath(questions)} has vectors for all four words")
    quads = quads[answered]

    unit = found.unit(slice(max_words))
    first_row = np.unique(word_of_row, return_index=True)[1]
    a, b, c = (unit[first_row[quads[:, at]]] for at in range(3))
    rows_of_word = csr_array((np.ones(len(unit), bool), (word_of_row, np.arange(len(unit)))))
    given = rows_of_word[quads[:, 0]] + rows_of_word[quads[:, 1]] + rows_of_word[quads[:, 2]]
    aims = b - a + c
    best = best_allowed(lambda some, k: nearest(unit, aims[some], k, n_jobs)[0], given, 1)[:, 0]
    correct = np.zeros_like(answered)
    correct[answered] = (best >= 0) & (word_of_row[best] == quads[:, 3])

    each = pd.DataFrame({"questions": 1, "answered": answered, "correct": correct})
    table = each.groupby(np.array(sections), sort=False).sum()
    table = pd.concat([table, table.sum().to_frame("total").T]).rename_axis("section")
    return table.assign(accuracy=table["correct"] / table["answered"])


def _read_questions(path: StrPath) -> tuple[list[str], list[str]]:
    """Each question's section, and all their words in upper case."""
    sections: list[str] = []
    words: list[str] = []
    section = "questions"
    with open(path, encoding="utf-8-sig") as file:
        for number, line in enumerate(file, 1):
            fields = line.upper().split()
            if line.startswith(":"):
                section = line[1:].strip()
            elif len(fields) == 4:
                sections.append(section)
                words += fields
            elif fields:
                raise ValueError(
                    f"{os.fspath(path)}, line {number}: a question must have 4 words, "
                    f"got {line.strip()!r:.200}"
                )
    return sections, words
