"""The vault's own index, which follows each change to its files."""

from contextlib import AbstractContextManager

from jupyter_mindlake.core.folders import state_folder
from jupyter_mindlake.index.catalog import Catalog
from jupyter_mindlake.index.keeper import Keeper
from jupyter_mindlake.index.records import Record
from jupyter_mindlake.index.results import Hit, IndexStatus
from jupyter_mindlake.index.searcher import Searcher
from jupyter_mindlake.index.source import Find
from jupyter_mindlake.index.store import Store
from jupyter_mindlake.index.watcher import EVERYTHING
from jupyter_mindlake.notes.reader import Reader


class OwnIndex:
    def __init__(self, reader: Reader) -> None:
        self.store = Store(state_folder(reader.root))
        self._keeper = Keeper(reader, self.store)
        self.status = self._keeper.status
        self.steady: AbstractContextManager[bool] = self.store.steady

    def use_model(self, model: str | None, *, retry: bool = False) -> None:
        self._keeper.use_model(model)
        if retry:
            self._keeper.meaning.problem = ""

    def catalog(self) -> Catalog:
        self._keeper.prepare_for_search()
        return self.store.catalog

    def is_current(self, record: Record) -> bool:
        return self._keeper.indexer.is_current(record)

    def find(self, find: Find) -> list[Hit]:
        self._keeper.prepare_for_search()
        hits, outdated = self.store.repairing(lambda: self._attempt(find))
        if outdated:  # a change that the watcher missed, such as a lock above the vault
            self._keeper.catch_up([EVERYTHING], reread=outdated)
            hits, outdated = self.store.repairing(lambda: self._attempt(find))
        return [hit for hit in hits if hit.path not in outdated]

    def complete(self, rebuild: bool) -> IndexStatus:
        return self._keeper.complete(rebuild)

    def _attempt(self, find: Find) -> tuple[list[Hit], list[str]]:
        """The hits, and the paths of those that can no longer be trusted."""
        self._keeper.sync()
        meaning = self._keeper.meaning
        embedder = meaning.ready_for_search()
        with self.store.steady:
            catalog = self.store.catalog
            if not (catalog.vectors and catalog.vectors.model == meaning.model):
                embedder = None  # the model has just been changed
            hits = find(Searcher(self.store.table, catalog, embedder))
        records = [catalog.by_path[hit.path] for hit in hits]
        return hits, [record.path for record in records if not self.is_current(record)]
