//! Writing worlds to files: the one in view, several as clips, or all as a store.

use std::path::PathBuf;
use std::sync::Arc;

use manyworlds_shot::Shot;
use manyworlds_worlds::Worlds;
use manyworlds_worlds::export::{self, ClipNames, ExportSource};

use super::Studio;
use super::files::{Done, lines};
use crate::Error;
use crate::browser::SheetOrder;
use crate::document::project::name_of;
use crate::document::{ChosenWorld, SavedTake};
use crate::ui::dialogs::ExportScope;

impl Studio {
    pub(super) fn save_worlds(&mut self, path: PathBuf) {
        let Some(worlds) = self.session.browser.worlds.clone() else { return };
        let shot = self.session.shot().clone();
        self.file_job("Saving the worlds…".into(), move || {
            let kept = worlds.with_shot(shot).as_ref().unwrap_or(&worlds).save(&path)?;
            Ok(Done::News(format!("Saved {}{}", name_of(&path), lines(kept.as_slice()))))
        });
    }

    pub(super) fn export_to(&mut self, path: PathBuf) {
        let (session, batch, count) = (&self.session, self.export.batch, self.export.clips);
        let (choice, title, shot) = (session.choice(), session.title(), session.shot().clone());
        let options = export::ExportOptions { inputs: session.inputs(), ..self.export.options(&path) };
        let (tally, takes) = (session.browser.tally.clone(), session.document.now().takes.clone());
        let order = session.browser.summary.as_ref().map_or(SheetOrder::Different, |summary| summary.order);
        // An earlier refusal would seem to be about this one.
        self.notices.dismiss();
        self.file_job(format!("Exporting {}…", name_of(&path)), move || {
            let clips = |worlds: &Worlds, ids: Vec<u64>, names: ClipNames| {
                let (clips, warnings) = export::export_clips(&path, worlds, &ids, names, &options)?;
                Ok::<_, Error>((format!("{} clips", clips.len()), warnings))
            };
            let (what, warnings) = match (batch, tally) {
                (ExportScope::Matches, Some(tally)) => {
                    let ids = order.first(&tally, count).into_iter().map(|it| it.0);
                    clips(&tally.measurer.worlds, ids.collect(), ClipNames::Numbered(None))?
                }
                (ExportScope::Takes, _) => {
                    let names = Vec::from_iter(takes.iter().map(|take| take.name.clone()));
                    clips(
                        &together(&takes, shot)?,
                        (0..takes.len() as u64).collect(),
                        ClipNames::Own(&names),
                    )?
                }
                _ => {
                    let subject =
                        choice.frozen().map_or(ExportSource::Recipe(&shot, &choice.recipe), |kept| {
                            ExportSource::Stored(kept, 0)
                        });
                    (format!("“{title}”"), export::export(&path, subject, &options)?)
                }
            };
            Ok(Done::News(format!("Exported {what} to {}{}", name_of(&path), lines(&warnings))))
        });
    }
}

/// The clips of one file share their bodies, so all must be worlds of the shot as it is.
fn together(takes: &[SavedTake], shot: Arc<Shot>) -> Result<Worlds, Error> {
    let recipe = |take: &SavedTake| match ChosenWorld::of_take(take, &shot)? {
        choice if choice.frozen().is_none() => Ok(choice.recipe),
        _ => Err(Error::Refused(format!(
            "“{}” is stored motion, from before an edit or from another engine\n\
             help: carry it over and keep that in its place, or export it alone",
            take.name
        ))),
    };
    let recipes = takes.iter().map(recipe).collect::<Result<_, _>>()?;
    Ok(Worlds::takes(shot, recipes)?)
}
