"""Carries out what the page asks for, one thing at a time."""

import os
from typing import BinaryIO

from modpipe.edits.assign import Plan, plan_copies, plan_files, with_companions
from modpipe.edits.back_to_stock import plan_removal, removable_line
from modpipe.edits.glow import glow_edit, rule_name
from modpipe.edits.history import History
from modpipe.edits.image_editor import open_image
from modpipe.edits.new_images import Incoming, read_images
from modpipe.edits.paint import own_files, present_picks, starting_files
from modpipe.edits.subject import Subject
from modpipe.files.locks import turn_at
from modpipe.files.writing import create_file
from modpipe.packs.stack import open_mod
from modpipe.previews.editing import documents as asked
from modpipe.previews.editing.documents import Choices, Outcome, Status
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


class Workbench:
    """`editor` is the user's paint program, if they named one."""

    def __init__(self, editor: str | None) -> None:
        self._editor = editor
        self._history = History()

    def close(self) -> None:
        self._history.close()

    def status(self, subject: Subject | None) -> Status:
        if not subject:
            return Status(*self._history.titles, None)
        rules, name = subject.mod.settings.emissive, rule_name(subject.mod, subject.key)
        holding, line, own = (
            GlowRules(rules).name_for(subject.key),
            removable_line(subject),
            own_files(subject),
        )
        is_shared = not own and bool(present_picks(subject))
        pattern = None if holding == name else holding
        choices = Choices(len(own), is_shared, line.section if line else None, rules.get(name), pattern)
        return Status(*self._history.titles, choices)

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
            subject = Subject.of_key(sources, action.texture, action.level)
            if isinstance(action, asked.Stock):
                return self._back_to_stock(subject)
            if isinstance(action, asked.Glow):
                return self._set_glow(subject, action)
            with self._history.scratch() as scratch:
                if isinstance(action, asked.Drop):
                    return self._drop(subject, action, uploads, scratch)
                if isinstance(action, asked.Pick):
                    return self._pick(subject, action, scratch)
                return self._paint(subject, action, scratch)

    def _drop(self, subject: Subject, action: asked.Drop, uploads: BinaryIO, scratch: str) -> Outcome:
        files = []
        for number, upload in enumerate(action.files):
            create_file(path := os.path.join(scratch, f"upload {number}"), uploads.read(upload.size))
            files.append(Incoming(upload.name, path))
        plan = plan_copies(subject, read_images(files), scratch)
        for file in files:
            os.remove(file.path)
        return Outcome("", plan.notes) if action.only_check else self._assign(subject, plan)

    def _pick(self, subject: Subject, action: asked.Pick, scratch: str) -> Outcome:
        if not (found := first_frames(subject.sources).get(action.file)):
            raise ModpipeError(f"The mod no longer has {action.file}.")
        return self._assign(subject, plan_files(subject, with_companions(found[0], subject), scratch))

    def _paint(self, subject: Subject, action: asked.Paint, scratch: str) -> Outcome:
        made = Outcome("")
        if not own_files(subject):
            plan = plan_copies(subject, read_images(starting_files(subject, action.scale, scratch)), scratch)
            made, (stem,) = self._assign(subject, plan), plan.lines.values()
            mod = open_mod(subject.mod.folder, subject.mod.options, previous=subject.mod)
            subject = Subject(Sources(mod), subject.name, subject.level)
            paths = [pick.file.path for pick in subject.texture(subject.source_of(stem)).picks]
        else:
            paths = own_files(subject)
        path = paths[min(action.frame, len(paths) - 1)]
        try:
            open_image(subject.mod.folder, path, self._editor)
        except ModpipeError as error:
            notes = [error.message, error.hint, *made.notes]
            return Outcome(f"The file to paint is {path}", notes, can_undo=made.can_undo)
        return Outcome(
            f"Opening {os.path.basename(path)}. Each save shows here.", made.notes, can_undo=made.can_undo
        )

    def _assign(self, subject: Subject, plan: Plan) -> Outcome:
        names, stems = ", ".join(plan.lines), ", ".join(plan.lines.values())
        title = f"{names} {'gets' if len(plan.lines) == 1 else 'get'} “{stems}” in {_place(subject.level)}"
        self._history.do(title, plan.edit)
        return Outcome(title, plan.notes, can_undo=plan.edit.changes_something)

    def _back_to_stock(self, subject: Subject) -> Outcome:
        edit, line, notes = plan_removal(subject)
        what = "no longer has its line" if notes else "is back to stock"
        title = f"{subject.key} {what} in {_place(line.section)}"
        self._history.do(title, edit)
        return Outcome(title, notes, can_undo=True)

    def _set_glow(self, subject: Subject, action: asked.Glow) -> Outcome:
        rule, edit = action.rule, glow_edit(subject.mod, subject.key, action.rule)
        if isinstance(rule, Threshold):
            how = f"glows from brightness {rule.brightness}" if rule.entries is None else "glows by palette"
        else:
            how = _GLOWS[rule]
        self._history.do(title := f"{subject.key} {how}", edit)
        return Outcome(title, can_undo=edit.changes_something)


def _place(level: str) -> str:
    return "the whole mission" if level == MISSION else level
