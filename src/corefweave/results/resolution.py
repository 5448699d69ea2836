"""What resolving a collection gives."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import pandas as pd

from corefweave.components.state import State
from corefweave.config import Scope
from corefweave.documents import Document
from corefweave.errors import CorefweaveError
from corefweave.formats.result_files import EXTRAS, files_of
from corefweave.results.adding import version
from corefweave.results.chains import Chain
from corefweave.results.changes import Change
from corefweave.results.corrections import keep_corrections
from corefweave.results.findings import Findings, Request
from corefweave.results.known_names import keep_names
from corefweave.results.saved import CLAIM_COLUMNS, Earlier, Lineage, SavedResult, Singletons
from corefweave.results.stories import Story
from corefweave.results.writers import extras_for, writers
from corefweave.storage.folders import holding, replacing_together
from corefweave.storage.progress import progress
from corefweave.text.collection import UNREAD, unread_spans
from corefweave.text.screening import BOILERPLATE


class Resolution:
    """The result of `Model.resolve`, which is the only way to make one."""

    def __init__(self, state: State, ids: Sequence[str], scope: Scope, request: Request) -> None:
        self._found, earlier = Findings(state, ids, scope, request), request.earlier
        self._added_to = (
            earlier.lineage({*request.removed}) if earlier and request.is_added else None
        )

    @cached_property
    def documents(self) -> list[Document]:
        """Copies of the documents, in their order, in which every mention has its chain."""
        return list(self._found.with_chains())

    @property
    def chains(self) -> list[Chain]:
        """Every chain, from those that most independent documents have down to the singletons."""
        return self._found.chains

    def chain(self, id: str) -> Chain:
        """The chain with that id, or the one that it was merged into."""
        if not (found := self._found.by_id.get(self._found.successors.get(id, id))):
            raise CorefweaveError(f"The result has no chain {id!r}.")
        return found

    @property
    def changes(self) -> list[Change]:
        """Since the earlier result, if there was one."""
        return self._found.changes

    @property
    def stories(self) -> list[Story]:
        """The documents by story, from the most reported down. At document scope there are none."""
        return self._found.stories

    @cached_property
    def resolved_texts(self) -> dict[str, str]:
        """By id, each text with the third-person pronouns that are sure replaced by names."""
        return {document.id: document.text for document in self._found.rewritten}

    @cached_property
    def other_languages(self) -> dict[str, str]:
        """By id, the language of each document that was not read, as a code such as "fr"."""
        reasons = ((d.id, span.reason) for d in self._found.inputs for span in unread_spans(d))
        return {name: reason for name, reason in reasons if reason != BOILERPLATE}

    def to_dataframe(self) -> pd.DataFrame:
        """A row for each mention, with its chain and its document's own columns."""
        return self._found.mention_table().to_pandas()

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
        found = self._found
        extras = extras_for(found.inputs, asked)
        with holding(folder := Path(folder)):
            saved = SavedResult(folder)
            names = files_of(found.scope, extras, has_earlier=bool(found.succession))
            saved.check_room(names)
            if not replace:
                saved.check_kept_by(found.inputs, self._added_to, found.collection.language)
            removed = saved.removed.union(self._added_to.removed if self._added_to else ())
            removed.difference_update(map(version, found.inputs) if removed else ())
            write = writers(found, singletons, extras, sorted(removed))
            with replacing_together(folder, saved.files()) as scratch:
                for name in progress(names, "Saving"):
                    write[name](scratch / name)
                keep_corrections(folder, found.corrections, scratch)
                keep_names(folder, found.known)
        if self._added_to:  # if another run adds those documents again, a later save must keep them
            self._added_to = self._added_to._replace(removed=frozenset())

    def _as_earlier(self) -> Earlier:
        found = self._found

        def as_given(document: Document) -> Document:
            kept = document.model_dump(exclude={"mentions", "includes", UNREAD}, exclude_unset=True)
            return Document.model_validate(kept | {"mentions": found.given.get(document.id)})

        return Earlier(
            list(map(as_given, found.inputs)),
            found.mention_table().select(CLAIM_COLUMNS).to_pandas(),
            found.corrections,
            found.known,
            found.options,
            self._added_to or Lineage(),
            found.successors,
        )
