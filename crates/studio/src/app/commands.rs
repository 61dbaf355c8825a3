//! From keys to commands, and what each command does.

use eframe::egui::{self, Event, ViewportCommand};

use super::Studio;
use crate::command::{Addition, Command, Purpose, SHORTCUTS, Switch, Tool};
use crate::document::project::has_extension;
use crate::session::{Item, Role, Search};
use crate::ui::availability;
use crate::ui::dialogs::{Answer, Dialog};
use crate::viewport::{self, Framing};

impl Studio {
    /// Shortcuts, dropped files, and the window's close button.
    pub(super) fn read_input(&mut self, context: &egui::Context) {
        if context.input(|input| input.viewport().close_requested()) && !self.may_close {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.commands.push(Command::Quit);
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            let purpose =
                if has_extension(file.path(), &["toml", "worlds"]) { Purpose::Open } else { Purpose::Import };
            self.commands.push(Command::WithFile(purpose, file.path().into()));
        }
        if self.dialog.is_some() || self.viewport.is_gripped() || egui::Popup::is_any_open(context) {
            return;
        }
        // A field has all keys but those for files. A widget that was reached by Tab has the plain ones.
        let (is_typing, has_focus) =
            (context.text_edit_focused(), context.memory(|memory| memory.focused().is_some()));
        let is_heard = |command: &Command, keys: egui::Modifiers| match command {
            Command::Save | Command::SaveAs | Command::Open | Command::Export | Command::Quit => true,
            _ => !is_typing && (keys.command || !has_focus),
        };
        context.input_mut(|input| {
            input.events.retain(|event| {
                let Event::Key { key, pressed: true, modifiers, .. } = event else { return true };
                let found = SHORTCUTS
                    .iter()
                    .find(|it| it.2 == *key && modifiers.matches_exact(it.1) && is_heard(&it.0, it.1));
                self.commands.extend(found.map(|it| it.0.clone()));
                found.is_none()
            });
        });
    }

    pub(super) fn run(&mut self, command: Command) {
        if let Err(why) = availability(&self.session, &command) {
            return self.notices.tell(why.into());
        }
        let session = &mut self.session;
        let time = session.playback.time;
        match command {
            Command::New
            | Command::Restart
            | Command::Open
            | Command::OpenExample(_)
            | Command::WithFile(Purpose::Open, _)
            | Command::Quit => {
                if session.document.is_changed() && self.given_up.as_ref() != Some(session.document.now()) {
                    self.dialog = Some(Dialog::Unsaved(command));
                } else {
                    self.leave(command);
                }
            }
            Command::Welcome => self.dialog = Some(Dialog::Welcome),
            Command::Shortcuts => self.dialog = Some(Dialog::Shortcuts),
            Command::Export => self.dialog = Some(Dialog::Export),
            Command::Save => self.save(None),
            Command::SaveAs => self.pick(Purpose::Save),
            Command::Import => self.pick(Purpose::Import),
            Command::ImportRagdoll => self.pick(Purpose::Ragdoll),
            Command::WithFile(Purpose::Ragdoll, path) => self.answer(Answer::Import(path, Role::Ragdoll)),
            Command::SaveWorlds => self.pick(Purpose::SaveWorlds),
            Command::WithFile(Purpose::Import, path) => {
                self.dialog.take_if(|dialog| matches!(dialog, Dialog::Welcome));
                self.to_import.push_back(path);
            }
            Command::WithFile(Purpose::Save, path) => self.save_to(path),
            Command::WithFile(Purpose::SaveWorlds, path) => self.save_worlds(path),
            Command::WithFile(Purpose::Export, path) => self.export_to(path),
            Command::Undo | Command::Redo => {
                session.director.abandon();
                if command == Command::Undo { session.document.undo() } else { session.document.redo() }
            }
            Command::Duplicate => session.duplicate(),
            Command::Delete => session.delete(),
            Command::Add(addition) => {
                session.add(addition);
                if matches!(session.selected, Item::Body(_)) && addition != Addition::Plane {
                    self.viewport.framing = Some(Framing::IfNeeded);
                }
            }
            Command::Use(tool) => session.take_up(tool),
            Command::Sample => session.sample(),
            Command::Refine => session.refine(),
            Command::ClearWorlds => session.browser.clear(),
            Command::Solve => session.solve(Search::Near),
            Command::SolveAfresh => session.solve(Search::Afresh),
            Command::SolveSeveral => session.solve(Search::Several),
            Command::Carry => {
                session.carriable().cloned().into_iter().for_each(|old| session.solve(Search::Carry(old)))
            }
            Command::Stop => {
                session.browser.stop();
                session.director.stop();
                self.notices.dismiss();
                if !session.tool.has_gizmo() {
                    session.tool = Tool::Move;
                }
            }
            Command::Star => session.star(),
            Command::AsWritten => session.choose(None),
            Command::Play => session.play_or_pause(),
            Command::ToStart => session.seek(0.0),
            Command::ToEnd => session.seek(session.last_time()),
            Command::NextFrame => session.seek(session.frames_after(time, 1)),
            Command::PreviousFrame => session.seek(session.frames_after(time, -1)),
            Command::NextEvent => {
                session.seek(session.events().into_iter().find(|&it| it > time).unwrap_or(time))
            }
            Command::PreviousEvent => {
                session.seek(session.events().into_iter().rfind(|&it| it < time).unwrap_or(time))
            }
            Command::FrameSelection => self.viewport.framing = Some(Framing::Selection),
            Command::FrameAll => self.viewport.framing = Some(Framing::Everything),
            Command::LookFrom(side) => {
                session.switches.remove(&Switch::Camera);
                viewport::look_from(&mut session.view, side);
            }
            Command::Toggle(switch) => session.toggle(switch),
        }
    }
}
