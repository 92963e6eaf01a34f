"""Trains a coder on labelled notes and on the store's reviewed codings."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..extractors.codes.trained.recipe import CodeRecipe
from ..kg.errors import InputError
from .coding import ClinicalCoding, Notes
from .workspace import FilePath, Workspace

if TYPE_CHECKING:
    from ..extractors.codes.trained.trainer import Report


class CodeTraining:
    """`graph.code_training`. It reads the graph and never changes it."""

    def __init__(self, workspace: Workspace, coding: ClinicalCoding) -> None:
        self._workspace, self._coding = workspace, coding

    def train(
        self,
        notes: Notes | None = None,
        *,
        out: FilePath,
        dev: Notes | None = None,
        system: str = "icd9cm",
        reviews: bool = False,
        texts: Notes | None = None,
        recipe: CodeRecipe | None = None,
        resume: bool = False,
    ) -> "Report":
        """Without `notes`, or with `reviews`, learns from the store's reviewed codings.

        `texts` supplies the reviewed notes whose text the graph does not keep.
        """
        from ..extractors.codes.trained.folder import check_destination
        from ..extractors.codes.trained.trainer import train_coder

        check_destination(Path(out))
        train = self._coding.read(notes, system) if notes else []
        held = self._coding.read(dev, system) if dev else []
        if dev and not held:
            raise InputError("The dev set has no notes. Add some, or leave out --dev.")
        if reviews or texts or not notes:
            supplied = self._coding.read(texts) if texts else []
            reviewed = self._coding.reviewed_notes(system, [*train, *supplied])
            if not reviewed:
                raise InputError(
                    f"The store has no fully reviewed {system} coding with its text. Name a file "
                    "of labelled notes, or review codings first; see `codings --help`."
                )
            # A review is later than the file's labels for the same note.
            known = {note.text for note in reviewed}
            train = [*(note for note in train if note.text not in known), *reviewed]
        return train_coder(
            train,
            held,
            self._coding.system(system),
            Path(out),
            recipe,
            resume=resume,
            progress=self._workspace.progress,
        )
