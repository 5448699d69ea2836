"""What resolving a collection gives."""

from functools import cached_property
from pathlib import Path

import pandas as pd
import pyarrow as pa

from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.formats.result_files import EXTRAS, files_of
from corefweave.results.adding import version
from corefweave.results.annotated import annotated_documents
from corefweave.results.chains import Chain, make_chains
from corefweave.results.changes import Change
from corefweave.results.corrections import keep_corrections
from corefweave.results.known_names import keep_names
from corefweave.results.result import Result
from corefweave.results.rewriting import rewritten
from corefweave.results.saved import Earlier, Lineage, SavedResult, Singletons
from corefweave.results.stories import Story
from corefweave.results.tables import mention_tables
from corefweave.results.writers import Writer, extras_for
from corefweave.storage.folders import holding, replacing_together
from corefweave.text.screening import BOILERPLATE


class Resolution:
    """The result of `Model.resolve`, which is the only way to make one."""

    def __init__(self, result: Result) -> None:
        self._result, self._store, self._added_to = result, result.store, result.added_to

    @cached_property
    def documents(self) -> list[Document]:
        """Copies of the documents, in their order, in which every mention has its chain."""
        return list(annotated_documents(self._store))

    @cached_property
    def chains(self) -> list[Chain]:
        """Every chain, from those that most independent documents have down to the singletons."""
        return list(make_chains(self._store))

    def chain(self, id: str) -> Chain:
        """The chain with that id, or the one that it was merged into."""
        if not (found := self._by_id.get(self._result.successors.get(id, id))):
            raise CorefweaveError(f"The result has no chain {id!r}.")
        return found

    @cached_property
    def _by_id(self) -> dict[str, Chain]:
        return {chain.id: chain for chain in self.chains}

    @property
    def changes(self) -> list[Change]:
        """Since the earlier result, if there was one."""
        return self._result.changes or []

    @property
    def stories(self) -> list[Story]:
        """The documents by story, from the most reported down. At document scope there are none."""
        return self._result.stories

    @cached_property
    def resolved_texts(self) -> dict[str, str]:
        """By id, each text with the third-person pronouns that are sure replaced by names."""
        return {document.id: document.text for document in rewritten(self._store)}

    @cached_property
    def other_languages(self) -> dict[str, str]:
        """By id, the language of each document that was not read, as a code such as "fr"."""
        unread = zip(self._store.inputs, self._store.unread, strict=True)
        return {d.id: s.reason for d, spans in unread for s in spans if s.reason != BOILERPLATE}

    def to_dataframe(self) -> pd.DataFrame:
        """A row for each mention, with its chain and its document's own columns."""
        return pa.concat_tables(mention_tables(self._store, self._store.by_chain)).to_pandas()

    def save(
        self,
        folder: str | Path,
        *,
        singletons: Singletons = "drop",
        resolved_text: bool = False,
        xlsx: bool = False,
        graphml: bool = False,
        conllu: bool = False,
        replace: bool = False,
    ) -> None:
        """Write all that `corefweave resolve` does with these options, or nothing.

        Without `replace`, it refuses to drop documents of a result that is in the folder. One that
        was added to keeps its extra files.
        """
        if singletons not in ("keep", "drop"):
            raise CorefweaveError(f"singletons must be 'keep' or 'drop', not {singletons!r}.")
        asked = dict(zip(EXTRAS, (resolved_text, xlsx, graphml, conllu), strict=True))
        asked |= dict.fromkeys(self._added_to.extras if self._added_to else (), True)
        result, inputs = self._result, self._store.inputs
        extras = extras_for(inputs, asked)
        with holding(folder := Path(folder)):
            saved = SavedResult(folder)
            names = files_of(result.scope, extras, has_earlier=result.changes is not None)
            saved.check_room(names)
            if not replace:
                saved.check_kept_by(inputs, self._added_to, self._store.language)
            removed = saved.removed.union(self._added_to.removed if self._added_to else ())
            removed.difference_update(map(version, inputs) if removed else ())
            with replacing_together(folder, saved.files()) as scratch:
                Writer(result, singletons, extras, sorted(removed)).write(scratch, names)
                keep_corrections(folder, result.corrections, scratch)
                keep_names(folder, result.names)
        if self._added_to:  # if another run adds those documents again, a later save must keep them
            self._added_to = self._added_to._replace(removed=frozenset())

    def _as_earlier(self) -> Earlier:
        result = self._result
        return Earlier(
            result.store.inputs,
            result.store,
            result.corrections,
            result.names,
            result.options,
            self._added_to or Lineage(),
            result.successors,
            result.ledger,
        )
