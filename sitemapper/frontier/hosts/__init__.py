"""What a crawl knows of each host: its limits, its pace, whether it is down, and what is in flight."""

from sitemapper.frontier.hosts.hosts import Hosts

__all__ = ["Hosts"]
