//! The commands that act on a selection, and the input that is no plain shortcut: the clipboard, and G, R and S.

use eframe::egui::{self, Event, ViewportCommand};

use super::Studio;
use crate::Error;
use crate::command::{EditAction, FileAction, UiCommand};
use crate::session::Mark;
use crate::{ui, viewport};

impl Studio {
    pub(super) fn read_editing_input(&mut self, context: &egui::Context) {
        let (is_typing, has_focus) =
            (context.text_edit_focused(), context.memory(|it| it.focused().is_some()));
        let mut events = std::mem::take(&mut self.typed_ahead);
        events.extend(context.input_mut(|input| std::mem::take(&mut input.events)));
        events.retain(|event| {
            let is_heard = !has_focus || self.viewport.is_transforming();
            let must_wait = !self.typed_ahead.is_empty() || self.viewport.must_wait(&self.session, event);
            if is_heard && must_wait && matches!(event, Event::Key { .. } | Event::Text(_)) {
                self.typed_ahead.push(event.clone());
                return false;
            }
            if is_heard && self.viewport.hear(&mut self.session, event) {
                return false;
            }
            self.commands.push(UiCommand::Edit(match event {
                _ if is_typing => return true,
                Event::Cut => EditAction::Cut,
                Event::Copy => EditAction::Copy,
                Event::Paste(text) => EditAction::Insert(text.clone()),
                _ => return true,
            }));
            false
        });
        context.input_mut(|input| input.events = events);
    }

    pub(super) fn edit(&mut self, action: EditAction) -> Result<(), Error> {
        let (session, context) = (&mut self.session, &self.jobs.context);
        let selected = Vec::from_iter(session.selected_items().cloned());
        match action {
            EditAction::SelectAll => session.select_all_but(&[]),
            EditAction::SelectNone => session.select([]),
            EditAction::InvertSelection => session.select_all_but(&session.selected_bodies()),
            EditAction::SelectGroup => session.select_groups(),
            EditAction::Search => ui::outliner::focus_search(context),
            EditAction::Copy => context.copy_text(session.copied_text()?),
            EditAction::Cut => {
                context.copy_text(session.copied_text()?);
                session.delete();
            }
            EditAction::Paste => context.send_viewport_cmd(ViewportCommand::RequestPaste),
            EditAction::Insert(text) => session.paste(&text)?,
            EditAction::Group | EditAction::Ungroup => session.regroup(action == EditAction::Group),
            EditAction::Hide => session.set_mark(Mark::Hidden, &selected, true),
            EditAction::Isolate => session.toggle_isolation(),
            EditAction::ShowAll => {
                session.visibility.hidden.clear();
                session.visibility.isolated_from.clear();
            }
            EditAction::Lock => session.set_mark(Mark::Locked, &selected, true),
            EditAction::UnlockAll => session.visibility.locked.clear(),
            EditAction::Drop => viewport::drop_to_rest(session),
            EditAction::Fracture => session.fracture(),
            EditAction::Unfracture => session.unfracture(),
            EditAction::Glue => session.glue()?,
            EditAction::Align(axis, extreme) => viewport::align(session, axis, extreme),
            EditAction::Distribute(axis) => viewport::distribute(session, axis),
            EditAction::AddTable(kind) => self.commands.extend(ui::inspector::add_table(session, kind)),
            EditAction::PickFile => self.pick(FileAction::Field),
        }
        Ok(())
    }
}
