"""What to request next, decided from the stored visits alone.

The frontier is a function of the visits and the plan. So it can be rebuilt without a request when
limits change, and workers that read the same visits agree on it.
"""

from sitemapper.frontier.frontier import Frontier

__all__ = ["Frontier"]
