//! Thumbnails, drawn in the background as they come into sight.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::Arc;

use eframe::egui::{self, Color32, ColorImage, Rect, TextureHandle, Ui, mutex::Mutex};

use crate::Error;
use crate::render::{Offscreen, Picture};
use crate::worker::{JobSystem, Worker};

/// In points.
const SIZE: [f32; 2] = [160.0, 100.0];
pub const ASPECT: f32 = SIZE[0] / SIZE[1];
/// Beyond this many, those that are out of sight are dropped.
const CAPACITY: usize = 200;

type ThumbnailId = u64;
type MakePicture = Box<dyn FnOnce() -> Result<Picture, Error> + Send>;

pub struct Gallery {
    /// `None` for one that is being drawn, or could not be. Each has the pass in which it was last seen.
    textures: HashMap<ThumbnailId, (Option<TextureHandle>, u64)>,
    wanted: Vec<(ThumbnailId, MakePicture)>,
    /// A device of its own: a window's surface cannot be resized while another thread waits on its device.
    offscreen: Option<Arc<Mutex<Option<Offscreen>>>>,
    worker: Worker<(ThumbnailId, ColorImage)>,
}

impl Gallery {
    /// With no GPU, the thumbnails stay blank.
    pub fn new(jobs: &JobSystem, has_gpu: bool) -> Self {
        let offscreen = has_gpu.then(Arc::default);
        Self { textures: HashMap::new(), wanted: Vec::new(), offscreen, worker: jobs.worker() }
    }

    /// `key` must change whenever the picture would.
    pub fn paint(
        &mut self,
        ui: &Ui,
        rect: Rect,
        key: impl Hash,
        make: impl FnOnce() -> Result<Picture, Error> + Send + 'static,
    ) {
        let key = egui::util::hash((key, ui.visuals().dark_mode, ui.pixels_per_point().to_bits()));
        let mut shape = egui::epaint::RectShape::filled(rect, 6.0, ui.visuals().extreme_bg_color);
        match self.textures.get_mut(&key) {
            Some((texture, seen)) => {
                *seen = ui.ctx().cumulative_pass_nr();
                if let Some(texture) = texture {
                    shape.fill = Color32::WHITE;
                    let whole = Rect::from_min_max(egui::Pos2::ZERO, egui::pos2(1.0, 1.0));
                    shape = shape.with_texture(texture.id(), whole);
                }
            }
            None if ui.is_rect_visible(rect) => self.wanted.push((key, Box::new(make))),
            None => {}
        }
        ui.painter().add(shape);
    }

    /// Call once all panels have been drawn.
    pub fn update(&mut self, context: &egui::Context) {
        let pass = context.cumulative_pass_nr();
        for (key, image) in self.worker.results() {
            let texture = context.load_texture("thumbnail", image, egui::TextureOptions::LINEAR);
            self.textures.insert(key, (Some(texture), pass));
            context.request_repaint();
        }
        if self.textures.len() > CAPACITY {
            self.textures.retain(|_, (_, seen)| *seen == pass);
        }
        let wanted = std::mem::take(&mut self.wanted);
        let Some(offscreen) = self.offscreen.clone().filter(|_| !wanted.is_empty() && !self.worker.is_busy())
        else {
            return;
        };
        self.textures.extend(wanted.iter().map(|(key, _)| (*key, (None, pass))));
        let scale = context.pixels_per_point();
        self.worker.enqueue(move |job| {
            let mut slot = offscreen.lock();
            let offscreen = match &mut *slot {
                Some(offscreen) => offscreen,
                None => slot.insert(Offscreen::open()?),
            };
            for (key, make) in wanted.into_iter().take_while(|_| !job.is_cancelled()) {
                // A world that cannot be drawn says why when it is chosen.
                let Ok(picture) = make() else { continue };
                let image = offscreen.image(&picture, SIZE.map(|side| (side * scale) as u32), scale)?;
                let size = [image.width() as usize, image.height() as usize];
                job.send((key, ColorImage::from_rgba_unmultiplied(size, &image)));
            }
            Ok(())
        });
    }

    /// Call when keys come to mean other pictures.
    pub fn clear(&mut self) {
        self.worker.discard();
        self.textures.clear();
    }

    pub fn is_busy(&self) -> bool {
        self.worker.is_busy()
    }
}
