"""Text for pages that must differ, or be alike, by a known amount."""

import random


def prose(seed, words=300):
    chance = random.Random(seed)
    return " ".join(f"w{chance.randrange(50_000)}" for _ in range(words))
