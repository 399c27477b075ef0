"""Entities against plain spaCy.

`python -m benchmarks.entities [PIPELINE...]` prints the F1 of spaCy pipelines instead.
"""

import sys
from functools import partial

from benchmarks.harness import CORES, Case, Contender, Goal
from benchmarks.inputs import records, texts

PIPELINE = "en_core_web_sm"
UNIVERSAL_LABELS = {"PERSON": "PER", "ORG": "ORG", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC"}


def our_entities(load):
    def prepare():
        import textbasket

        run = partial(textbasket.entities, load(), jobs=CORES)
        textbasket.entities(["Loads the pipeline, as the peer has. Workers still load their own."])
        return run

    def summary(found):
        return set(zip(found.doc.astype(int) - 1, found.start, found.end, found.label, strict=True))

    return Contender(prepare, summary)


def plain_spacy(load):
    def prepare():
        from textbasket.text.spacy_pipelines import load_pipeline

        nlp, loaded = load_pipeline(PIPELINE), load()
        return lambda: {
            (row, entity.start_char, entity.end_char, entity.label_)
            for row, doc in enumerate(nlp.pipe(loaded))
            for entity in doc.ents
        }

    return Contender(prepare, set)


def entity_cases():
    for name, step in {"inaugural": 1, "20newsgroups": 20, "movie_reviews": 5}.items():
        load = partial(texts, name, step)
        yield Case(
            f"{name}, {sum(len(text.split()) for text in load()):,} words",
            our_entities(load),
            {"spaCy": plain_spacy(load)},
            lambda ours, theirs: len(ours & theirs) >= 0.99 * len(ours | theirs),
            lambda found: f"{len(found):,} entities",
        )


def entity_scores(pipeline):
    """Precision, recall and F1 of exact labelled spans, on Universal NER's English test."""
    import textbasket

    sentences = records("ner_uner_en_ewt_test")
    gold = {
        (row, span["start"], span["end"], span["label"])
        for row, sentence in enumerate(sentences, 1)
        for span in sentence["entities"]
    }
    table = textbasket.entities([sentence["text"] for sentence in sentences], model=pipeline)
    found = {
        (int(row.doc), row.start, row.end, UNIVERSAL_LABELS[row.label])
        for row in table.itertuples()
        if row.label in UNIVERSAL_LABELS
    }
    right = len(found & gold)
    return right / len(found), right / len(gold), 2 * right / (len(found) + len(gold))


GOALS = [Goal("entities", "at least 3x plain spaCy, with the same entities", entity_cases)]

if __name__ == "__main__":
    print("| Pipeline | Precision | Recall | F1 |\n|---|---|---|---|")
    for one in sys.argv[1:] or [PIPELINE]:
        print(f"| {one} |", *(f"{score:.3f} |" for score in entity_scores(one)))
