from abc import ABC, abstractmethod
from typing import Any

from sitemapper.pipelines.arrival import ArrivingPage


class PagePipeline(ABC):
    def process_item(self, item: Any) -> Any:
        if isinstance(item, ArrivingPage):
            self.process_page(item)
        return item

    @abstractmethod
    def process_page(self, page: ArrivingPage) -> None: ...
