//! From keys to commands, and what each command does.

use eframe::egui::{self, Event, ViewportCommand};

use super::Studio;
use super::files::PICTURES;
use crate::command::{Addition, FileAction, SHORTCUTS, Switch, Tool, UiCommand};
use crate::document::project::has_extension;
use crate::session::{ImportRole, Item, SolveMode};
use crate::ui::availability;
use crate::ui::dialogs::{Answer, Dialog};
use crate::viewport::{self, Framing};

impl Studio {
    /// Shortcuts, dropped files, and the window's close button.
    pub(super) fn read_input(&mut self, context: &egui::Context) {
        if context.input(|input| input.viewport().close_requested()) && !self.may_close {
            context.send_viewport_cmd(ViewportCommand::CancelClose);
            self.commands.push(UiCommand::Quit);
        }
        for file in context.input(|input| input.raw.dropped_files.clone()) {
            let purpose = if has_extension(file.path(), &["toml", "worlds"]) {
                FileAction::Open
            } else if has_extension(file.path(), &PICTURES) {
                FileAction::Plate
            } else {
                FileAction::Import
            };
            self.commands.push(UiCommand::WithFile(purpose, file.path().into()));
        }
        if self.dialog.is_some() || self.viewport.is_dragging() || egui::Popup::is_any_open(context) {
            return;
        }
        self.read_editing_input(context);
        // A field has all keys but those for files. A widget that was reached by Tab has the plain ones.
        let is_typing = context.text_edit_focused();
        let has_focus = context.memory(|memory| memory.focused().is_some());
        let is_heard = |command: &UiCommand, keys: egui::Modifiers| match command {
            UiCommand::Save | UiCommand::SaveAs | UiCommand::Open | UiCommand::Export | UiCommand::Quit => {
                true
            }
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

    pub(super) fn run(&mut self, command: UiCommand) {
        if let Err(why) = availability(&self.session, &command) {
            return self.notices.info(why.into());
        }
        let session = &mut self.session;
        let time = session.playback.time;
        match command {
            UiCommand::New
            | UiCommand::Restart
            | UiCommand::BuildOn
            | UiCommand::Open
            | UiCommand::OpenExample(_)
            | UiCommand::WithFile(FileAction::Open, _)
            | UiCommand::Quit => {
                if session.document.is_changed() && self.given_up.as_ref() != Some(session.document.now()) {
                    self.dialog = Some(Dialog::Unsaved(command));
                } else {
                    self.leave(command);
                }
            }
            UiCommand::Welcome => self.dialog = Some(Dialog::Welcome),
            UiCommand::Shortcuts => self.dialog = Some(Dialog::Shortcuts),
            UiCommand::Export => self.dialog = Some(Dialog::Export),
            UiCommand::Playblast if self.playblaster.is_busy() => {
                self.notices.info("A playblast is under way".into())
            }
            UiCommand::Playblast => {
                self.playblaster.choices.begin(session, self.viewport.rect.aspect_ratio().into());
                self.dialog = Some(Dialog::Playblast);
            }
            UiCommand::WithFile(FileAction::Playblast | FileAction::Frames, path) => self.playblast_to(path),
            UiCommand::Plate => self.pick(FileAction::Plate),
            UiCommand::WithFile(FileAction::Plate, path) => session.set_plate(&path),
            UiCommand::Save => self.save(None),
            UiCommand::SaveAs => self.pick(FileAction::Save),
            UiCommand::Import => self.pick(FileAction::Import),
            UiCommand::ImportRagdoll => self.pick(FileAction::Ragdoll),
            UiCommand::WithFile(FileAction::Ragdoll, path) => {
                self.answer(Answer::Import(path, ImportRole::Ragdoll))
            }
            UiCommand::SaveWorlds => self.pick(FileAction::SaveWorlds),
            UiCommand::WithFile(FileAction::Import, path) => {
                self.dialog.take_if(|dialog| matches!(dialog, Dialog::Welcome));
                self.to_import.push_back(path);
            }
            UiCommand::WithFile(FileAction::Save, path) => self.save_to(path),
            UiCommand::WithFile(FileAction::SaveWorlds, path) => self.save_worlds(path),
            UiCommand::WithFile(FileAction::Export, path) => self.export_to(path),
            UiCommand::Undo | UiCommand::Redo => {
                session.director.abandon();
                if command == UiCommand::Undo { session.document.undo() } else { session.document.redo() }
            }
            UiCommand::Duplicate => session.duplicate().err().into_iter().for_each(|it| self.jobs.report(it)),
            UiCommand::Edit(action) => self.edit(action).unwrap_or_else(|error| self.jobs.report(error)),
            UiCommand::WithFile(FileAction::Field, path) => {
                session.give_file(&path).unwrap_or_else(|error| self.jobs.report(error))
            }
            UiCommand::Delete => session.delete(),
            UiCommand::Add(addition) => {
                let was_empty = session.stage.props.iter().all(|prop| prop.bounds.is_none());
                session.add(addition);
                let is_body = matches!(session.selected, Item::Body(_)) && addition != Addition::Plane;
                if is_body || matches!(session.selected, Item::Table("joint" | "spring", _)) {
                    self.viewport.framing = Some(Framing::Added);
                }
                if is_body && was_empty || addition == Addition::Formation {
                    self.viewport.framing = Some(Framing::IfNeeded);
                }
            }
            UiCommand::Arrange(kind) => {
                session.arrange(kind);
                self.viewport.framing = Some(Framing::IfNeeded);
            }
            UiCommand::Unarrange => session.unarrange(),
            UiCommand::ListCopies => session.list_copies(),
            UiCommand::Topple => session.topple(),
            UiCommand::SetKeyframe => session.set_keyframe(),
            UiCommand::StartRange => session.set_range_end(0, time),
            UiCommand::EndRange => session.set_range_end(1, time),
            UiCommand::ClearRange => session.playback.range = None,
            UiCommand::Use(tool) => session.select_tool(tool),
            UiCommand::Sample => session.sample(),
            UiCommand::Refine => session.refine(),
            UiCommand::ClearWorlds => session.browser.clear(),
            UiCommand::Solve => session.solve(SolveMode::Near),
            UiCommand::SolveAfresh => session.solve(SolveMode::Afresh),
            UiCommand::SolveSeveral => session.solve(SolveMode::Several),
            UiCommand::Carry => {
                session.carriable().cloned().into_iter().for_each(|old| session.solve(SolveMode::Carry(old)))
            }
            UiCommand::LockMotion(scope) => session.lock_motion(scope),
            UiCommand::Stop => {
                session.browser.stop();
                session.director.stop();
                session.playback.stop();
                self.playblaster.cancel();
                self.notices.dismiss();
                if !session.tool.has_gizmo() {
                    session.tool = Tool::Move;
                }
            }
            UiCommand::Star => session.star(),
            UiCommand::AsWritten => session.choose(None),
            UiCommand::Play => session.play_or_pause(),
            UiCommand::ToStart => session.seek_end(0),
            UiCommand::ToEnd => session.seek_end(1),
            UiCommand::NextFrame => session.seek(session.frames_after(time, 1)),
            UiCommand::PreviousFrame => session.seek(session.frames_after(time, -1)),
            UiCommand::NextEvent => {
                session.seek(session.events().into_iter().find(|&it| it > time).unwrap_or(time))
            }
            UiCommand::PreviousEvent => {
                session.seek(session.events().into_iter().rfind(|&it| it < time).unwrap_or(time))
            }
            UiCommand::FrameSelection => self.viewport.framing = Some(Framing::Selection),
            UiCommand::FrameAll => self.viewport.framing = Some(Framing::Everything),
            UiCommand::LookFrom(side) => {
                session.switches.remove(&Switch::Camera);
                viewport::look_from(&mut session.view, side);
            }
            UiCommand::Toggle(switch) => session.toggle(switch),
        }
    }
}
