"""Carries out what the page asks for, one thing at a time."""

import os
from typing import BinaryIO

from modpipe.edits.assign import Assignment, plan_copies, plan_files, with_companions
from modpipe.edits.back_to_stock import plan_removal, removable_line
from modpipe.edits.edited_texture import EditedTexture
from modpipe.edits.glow import glow_edit, rule_name
from modpipe.edits.history import History
from modpipe.edits.image_editor import open_image
from modpipe.edits.new_images import IncomingFile, read_images
from modpipe.edits.paint import own_files, present_picks, starting_files
from modpipe.files.locks import turn_at
from modpipe.files.writing import create_file
from modpipe.packs.stack import open_mod
from modpipe.previews.editing import documents as asked
from modpipe.previews.editing.documents import Choices, EditStatus, Outcome
from modpipe.previews.editing.mod_files import first_frames
from modpipe.problems.errors import ModpipeError
from modpipe.project.glow_rules import GlowRules
from modpipe.project.mappings import MISSION
from modpipe.project.mod import Mod
from modpipe.project.settings import Threshold
from modpipe.resolution.sources import Sources

_GLOWS = {
    None: "has no glow rule",
    "off": "does not glow",
    "all": "glows all over",
    "stock": "glows where the stock does",
}


class ActionRunner:
    """`editor` is the user's paint program, if they named one."""

    def __init__(self, editor: str | None) -> None:
        self._editor = editor
        self._history = History()

    def close(self) -> None:
        self._history.close()

    def status(self, edited: EditedTexture | None) -> EditStatus:
        if not edited:
            return EditStatus(*self._history.titles, None)
        rules, name = edited.mod.settings.emissive, rule_name(edited.mod, edited.key)
        holding = GlowRules(rules).name_for(edited.key)
        line, own = removable_line(edited), own_files(edited)
        is_shared = not own and bool(present_picks(edited))
        pattern = None if holding == name else holding
        choices = Choices(len(own), is_shared, line.section if line else None, rules.get(name), pattern)
        return EditStatus(*self._history.titles, choices)

    def run(self, action: asked.Action, uploads: BinaryIO, shown: Mod) -> Outcome:
        """`shown` is the mod as the page last saw it. It is read again, since that may be a save ago."""
        with turn_at(shown.folder):
            if isinstance(action, asked.Undo):
                title, kept = self._history.undo()
                why = "is kept, because it or the mapping file has been changed since."
                return Outcome(f"Undone: {title}", [f"{shown.shown(path)} {why}" for path in kept[:1]])
            if isinstance(action, asked.Redo):
                return Outcome(f"Redone: {self._history.redo()}")
            sources = Sources(open_mod(shown.folder, shown.options, previous=shown))
            edited = EditedTexture.of_key(sources, action.texture, action.level)
            if isinstance(action, asked.Stock):
                return self._back_to_stock(edited)
            if isinstance(action, asked.SetGlow):
                return self._set_glow(edited, action)
            with self._history.scratch() as scratch:
                if isinstance(action, asked.Drop):
                    return self._drop(edited, action, uploads, scratch)
                if isinstance(action, asked.PickFile):
                    return self._pick(edited, action, scratch)
                return self._paint(edited, action, scratch)

    def _drop(self, edited: EditedTexture, action: asked.Drop, uploads: BinaryIO, scratch: str) -> Outcome:
        files = []
        for number, upload in enumerate(action.files):
            create_file(path := os.path.join(scratch, f"upload {number}"), uploads.read(upload.size))
            files.append(IncomingFile(upload.name, path))
        plan = plan_copies(edited, read_images(files), scratch)
        for file in files:
            os.remove(file.path)
        return Outcome("", plan.notes) if action.only_check else self._assign(edited, plan)

    def _pick(self, edited: EditedTexture, action: asked.PickFile, scratch: str) -> Outcome:
        if not (found := first_frames(edited.sources).get(action.file)):
            raise ModpipeError(f"The mod no longer has {action.file}.")
        return self._assign(edited, plan_files(edited, with_companions(found[0], edited), scratch))

    def _paint(self, edited: EditedTexture, action: asked.Paint, scratch: str) -> Outcome:
        made = Outcome("")
        if not own_files(edited):
            plan = plan_copies(edited, read_images(starting_files(edited, action.scale, scratch)), scratch)
            made, (stem,) = self._assign(edited, plan), plan.lines.values()
            mod = open_mod(edited.mod.folder, edited.mod.options, previous=edited.mod)
            edited = EditedTexture(Sources(mod), edited.name, edited.level)
            paths = [pick.file.path for pick in edited.texture(edited.source_of(stem)).picks]
        else:
            paths = own_files(edited)
        path = paths[min(action.frame, len(paths) - 1)]
        try:
            open_image(edited.mod.folder, path, self._editor)
        except ModpipeError as error:
            notes = [error.message, error.hint, *made.notes]
            return Outcome(f"The file to paint is {path}", notes, can_undo=made.can_undo)
        return Outcome(
            f"Opening {os.path.basename(path)}. Each save shows here.", made.notes, can_undo=made.can_undo
        )

    def _assign(self, edited: EditedTexture, plan: Assignment) -> Outcome:
        names, stems = ", ".join(plan.lines), ", ".join(plan.lines.values())
        title = f"{names} {'gets' if len(plan.lines) == 1 else 'get'} “{stems}” in {_place(edited.level)}"
        self._history.do(title, plan.edit)
        return Outcome(title, plan.notes, can_undo=plan.edit.changes_something)

    def _back_to_stock(self, edited: EditedTexture) -> Outcome:
        edit, line, notes = plan_removal(edited)
        what = "no longer has its line" if notes else "is back to stock"
        title = f"{edited.key} {what} in {_place(line.section)}"
        self._history.do(title, edit)
        return Outcome(title, notes, can_undo=True)

    def _set_glow(self, edited: EditedTexture, action: asked.SetGlow) -> Outcome:
        rule, edit = action.rule, glow_edit(edited.mod, edited.key, action.rule)
        if isinstance(rule, Threshold):
            how = f"glows from brightness {rule.brightness}" if rule.entries is None else "glows by palette"
        else:
            how = _GLOWS[rule]
        self._history.do(title := f"{edited.key} {how}", edit)
        return Outcome(title, can_undo=edit.changes_something)


def _place(level: str) -> str:
    return "the whole mission" if level == MISSION else level
