"""The item that the spider yields, the three pipelines, and the processor that releases finished items."""

from sitemapper.pipelines.pages import DeduplicatePipeline, NormalizePipeline, StorePipeline

__all__ = ["DeduplicatePipeline", "NormalizePipeline", "StorePipeline"]
