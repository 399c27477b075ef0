"""How often a report claims a trend or a typical word, once dates and groups are shuffled."""

from functools import partial

from benchmarks.harness import Case, Contender, Goal
from benchmarks.inputs import DATA, NEWS, labelled_texts

SHUFFLES = 20


def news():
    import pandas as pd

    return pd.read_json(NEWS, lines=True, convert_dates=False)[["text", "date", "label"]]


def addresses():
    frame = labelled_texts("inaugural")
    return frame[["text", "year"]].assign(label=frame["year"] // 80)


def messages():
    """On made-up days of very uneven size, with the spam towards the end."""
    import numpy as np
    import pandas as pd

    frame = pd.read_csv(DATA / "text" / "spam.csv", encoding="cp1252", nrows=1200)
    late = (frame["v1"] == "spam") * 0.3 + np.random.default_rng(0).random(len(frame))
    days = np.repeat(np.arange(13, 21), [3, 238, 200, 40, 300, 100, 308, 11])
    dates = [f"2025-03-{day}" for day in days[late.rank().astype(int) - 1]]
    return pd.DataFrame({"text": frame["v2"], "label": frame["v1"], "date": dates})


def claims(frame):
    import textbasket

    subjects = textbasket.report.tables(frame, skip="size,words,entities")["findings"]["subject"]
    return int((subjects.str.startswith("By ") | (subjects == "Over time")).sum())


def with_shuffles(load):
    """The claims of the data as it is, and the shuffles that have any."""
    frame = load()
    columns = frame.columns.drop("text")
    shuffled = (
        frame.assign(
            **{
                name: own.to_numpy()
                for name, own in frame[columns].sample(frac=1, random_state=seed).items()
            }
        )
        for seed in range(SHUFFLES)
    )
    return claims(frame), sum(claims(one) > 0 for one in shuffled)


def cases():
    for load in (news, addresses, messages):
        yield Case(
            load.__name__,
            Contender(lambda load=load: partial(with_shuffles, load), tuple),
            show=lambda found: f"{found[0]} claims; {found[1]} of {SHUFFLES} shuffles have any",
        )


GOALS = [Goal("claims", "19 of 20 shuffles claim nothing", cases, slow=True)]
