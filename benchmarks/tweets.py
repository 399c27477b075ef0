"""Made-up tweets: short, with hashtags, mentions, links that never repeat, and emoji."""

import random
import re
import string

from benchmarks.inputs import texts

_EMOJI = ["😂", "🔥", "❤️", "👍🏽", "🙏", "😭😭", "👨‍👩‍👧", "🇬🇧"]


def tweets(count=100_000, seed=1):
    """Runs of words from the movie reviews, so that they follow a real language's frequencies."""
    chance = random.Random(seed)
    words = re.findall(r"[a-z']+|[.,!?]", " ".join(texts("movie_reviews", 2)))
    long_words = [word for word in words if len(word) > 5 and word.isalpha()]
    link_letters = string.ascii_letters + string.digits

    def tweet():
        start = chance.randrange(len(words))
        said = " ".join(words[start : start + chance.randint(4, 24)]).capitalize()
        mention = f"@{chance.choice(long_words)}_{chance.randrange(100)}"
        shares = {
            f"RT {mention}:": 0.2,
            mention: 0.4,
            re.sub(r" (?=[.,!?])", "", said): 1,
            "".join(chance.choices(_EMOJI, k=chance.randint(1, 3))): 0.4,
            " ".join("#" + tag.title() for tag in chance.sample(long_words, 2)): 0.3,
            "https://example.org/" + "".join(chance.choices(link_letters, k=10)): 0.3,
        }
        return " ".join(part for part, share in shares.items() if chance.random() < share)

    return [tweet() for _ in range(count)]
