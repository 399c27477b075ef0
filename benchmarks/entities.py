"""Entities against plain spaCy.

`python -m benchmarks.entities [PIPELINE...]` prints the F1 of spaCy pipelines instead.
"""

import json
import re
import sys
from functools import partial
from itertools import starmap

from benchmarks.harness import CORES, Case, Contender, Goal, generated, in_own_process
from benchmarks.inputs import records, texts
from benchmarks.stages import (
    SAME_ENTITIES,
    Match,
    as_calls,
    as_commands,
    matched_case,
    pipeline_folder,
)

PIPELINE = "en_core_web_sm"
UNIVERSAL_LABELS = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}
BARE_NAME = re.compile(r"(?s)(?:[Tt]he )?(.+?)(?: ?['’]s)?")


def our_entities(load):
    def prepare():
        import textbasket

        run = partial(textbasket.entities, load(), jobs=CORES)
        textbasket.entities(["Loads the pipeline, as the peer has. Workers still load their own."])
        return run

    def summary(found):
        return set(zip(found.doc.astype(int) - 1, found.start, found.end, strict=True))

    return Contender(prepare, summary)


def plain_spacy(load):
    def prepare():
        from textbasket.text.spacy_pipelines import load_pipeline

        nlp, loaded = load_pipeline(PIPELINE), load()
        return lambda: {
            (row, entity.start_char, entity.end_char)
            for row, doc in enumerate(nlp.pipe(loaded))
            for entity in doc.ents
        }

    return Contender(prepare, set)


def cut_down_cases():
    for name, size in {"inaugural": None, "movie_reviews": 400}.items():

        def write(path, name=name, size=size):
            path.write_text("\n".join(map(json.dumps, records(name)[:size])))

        paths = (None, generated(f"some-{name}.jsonl", write))
        match = Match(
            "entities", "spaCy", paths, SAME_ENTITIES, {"model": in_own_process(pipeline_folder)}
        )
        yield from (matched_case(match, "large", form) for form in (as_commands, as_calls))


def entity_cases():
    for name, step in {"inaugural": 1, "20newsgroups": 20, "movie_reviews": 5}.items():
        load = partial(texts, name, step)
        yield Case(
            f"{name}, {sum(len(text.split()) for text in load()):,} words",
            our_entities(load),
            {"spaCy": plain_spacy(load)},
            lambda ours, theirs: len(ours & theirs) >= 0.97 * len(theirs),
            lambda found: f"{len(found):,} entities",
        )


def entity_scores(pipeline):
    """Precision, recall and F1 of exact labelled spans, on Universal NER's English test with its
    sentences joined into documents; then F1 without regard to an article or a possessive."""
    import textbasket

    documents, gold = {}, set()
    for sentence in records("ner_uner_en_ewt_test"):
        doc = sentence["doc"]
        at = len(documents.setdefault(doc, ""))
        gold |= {
            (doc, at + one["start"], at + one["end"], one["label"]) for one in sentence["entities"]
        }
        documents[doc] += sentence["text"] + " "
    rows = [{"id": doc, "text": text} for doc, text in documents.items()]
    found = {
        (row.doc, row.start, row.end, UNIVERSAL_LABELS[row.label])
        for row in textbasket.entities(rows, model=pipeline).itertuples()
        if row.label in UNIVERSAL_LABELS
    }

    def bare(doc, start, end, label):
        name = BARE_NAME.fullmatch(documents[doc], start, end)
        return doc, *name.span(1), label

    right, bare_right = len(found & gold), len({*starmap(bare, found)} & {*starmap(bare, gold)})
    total = len(found) + len(gold)
    return right / len(found), right / len(gold), 2 * right / total, 2 * bare_right / total


GOALS = [
    Goal(
        "entities",
        "at least 3x plain spaCy, with its mentions, less handles and links",
        entity_cases,
    ),
    Goal("entities-cut-down", "1.5x spaCy's recogniser alone, on both cores", cut_down_cases),
]

if __name__ == "__main__":
    print("| Pipeline | Precision | Recall | F1 | F1, bare |\n|---|---|---|---|---|")
    for one in sys.argv[1:] or [PIPELINE]:
        print(f"| {one} |", *(f"{score:.3f} |" for score in entity_scores(one)))
