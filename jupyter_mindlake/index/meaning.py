"""The chosen embedding model, and giving passages their vectors."""

import itertools
import threading
from collections.abc import Iterator

from jupyter_mindlake.core.errors import ModelError
from jupyter_mindlake.index.embedder import Embedder
from jupyter_mindlake.index.passages import meaning_of
from jupyter_mindlake.index.records import note_id_of, passage_id
from jupyter_mindlake.index.store import Store
from jupyter_mindlake.index.table import among

_BATCH = 256
_FEW_ENOUGH_TO_WAIT_FOR = 32


class Meaning:
    """One choice of model, or of none. Another choice gets a new object."""

    def __init__(self, store: Store, model: str | None) -> None:
        self.model = model
        self.problem = ""
        """Why the model cannot be used. Clear it to try again."""
        self._store = store
        self._embedder: Embedder | None = None
        self._loading = threading.Lock()
        self._embedding = threading.Lock()

    def has_work(self) -> bool:
        layout = self._store.catalog.layout
        return bool(self.model and layout and not self.problem and not layout.complete.all())

    def embed_some(self, most: int = _BATCH) -> None:
        """Embed passages that lack a vector, newest notes first."""
        if not (self.model and (embedder := self._load())):
            return
        with self._embedding:
            if texts := self._waiting_texts(most):
                vectors = embedder.embed_all(list(texts.values()))
                self._store.add_vectors(self.model, list(texts), vectors)

    def ready_for_search(self) -> Embedder | None:
        """The embedder, if there are vectors to compare with. What was just saved gets its own."""
        layout = self._store.catalog.layout
        if not (layout and layout.store.holds_any):
            return None
        if 0 < (~layout.complete).sum() <= _FEW_ENOUGH_TO_WAIT_FOR:
            with self._store.steady:
                waiting = list(itertools.islice(self._waiting(), _FEW_ENOUGH_TO_WAIT_FOR + 1))
            if len(waiting) <= _FEW_ENOUGH_TO_WAIT_FOR:
                self.embed_some(_FEW_ENOUGH_TO_WAIT_FOR)
        return self._load()

    def _load(self) -> Embedder | None:
        with self._loading:
            if self.model and not self._embedder and not self.problem:
                try:
                    self._embedder = Embedder(self.model)
                except ModelError as error:
                    self.problem = str(error)
            return self._embedder

    def _waiting_texts(self, most: int) -> dict[int, str]:
        with self._store.steady:
            catalog = self._store.catalog
            wanted = dict(itertools.islice(self._waiting(), most))
            if not wanted:
                return {}
            key_of = {passage: key for key, passage in wanted.items()}
            found = self._store.table.select(["id", "kind", "text"], among("id", key_of))
        rows, texts = {row["id"]: row for row in found}, {}
        for passage, key in key_of.items():
            title = catalog.notes[catalog.position[note_id_of(passage)]].title
            texts[key] = meaning_of(rows[passage]["kind"], rows[passage]["text"], title)
        return texts

    def _waiting(self) -> Iterator[tuple[int, int]]:
        """The key and id of each passage without a vector."""
        catalog = self._store.catalog
        if layout := catalog.layout:
            notes = [catalog.notes[position] for position in (~layout.complete).nonzero()[0]]
            for record in sorted(notes, key=lambda record: record.stamp, reverse=True):
                for ordinal, key in enumerate(record.keys):
                    if key not in layout.store:
                        yield key, passage_id(record.id, ordinal)
