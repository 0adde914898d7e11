"""Normalize, deduplicate, store and count. Items that are not the spider's own pass through untouched."""

from sitemapper.pipelines.deduplicate import DeduplicatePipeline
from sitemapper.pipelines.normalize import NormalizePipeline
from sitemapper.pipelines.store import StorePipeline

__all__ = ["DeduplicatePipeline", "NormalizePipeline", "StorePipeline"]
