//! What is kept of a glTF file so that it can be written out again.

use std::ops::{Deref, Range};
use std::sync::Arc;

use serde_json::Value;

use super::Projection;
use crate::Bounds;
use crate::error::Faulty;

#[derive(Debug)]
pub(crate) struct GltfSource {
    pub json: String,
    /// The contents of each buffer view, unpacked if it was packed by meshopt.
    pub views: Vec<Bytes>,
    /// For each image that has a URI and could be read, its media type and bytes.
    pub images: Vec<Option<(&'static str, Bytes)>>,
    pub other_channels: Vec<OtherChannel>,
    /// Accessors whose stated bounds must be replaced.
    pub bounds: Vec<(usize, Bounds)>,
}

/// A channel that animates something other than a transform or a zoom, such as the weights of morph targets.
#[derive(Debug)]
pub(crate) struct OtherChannel {
    pub target: Value,
    pub times: Vec<f64>,
    /// An accessor.
    pub output: usize,
    pub interpolation: Option<String>,
}

/// The property that a channel of `KHR_animation_pointer` animates.
pub fn pointer(target: &Value) -> Option<&str> {
    target["extensions"]["KHR_animation_pointer"]["pointer"].as_str()
}

pub fn zoom_pointer(camera: usize, projection: Projection) -> String {
    match projection {
        Projection::Perspective { .. } => format!("/cameras/{camera}/perspective/yfov"),
        Projection::Orthographic { .. } => format!("/cameras/{camera}/orthographic/ymag"),
    }
}

/// A stretch of shared bytes.
#[derive(Clone)]
pub struct Bytes {
    all: Arc<[u8]>,
    range: Range<usize>,
}

impl Bytes {
    pub fn new(all: impl Into<Arc<[u8]>>) -> Self {
        let all = all.into();
        Self { range: 0..all.len(), all }
    }

    pub fn part(&self, offset: usize, length: usize) -> Faulty<Self> {
        if offset.checked_add(length).is_none_or(|end| end > self.len()) {
            let held = self.len();
            bail!("it needs {length} bytes from byte {offset}, of only {held}: the file is cut short");
        }
        let start = self.range.start + offset;
        Ok(Self { all: self.all.clone(), range: start..start + length })
    }
}

impl Deref for Bytes {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.all[self.range.clone()]
    }
}

impl std::fmt::Debug for Bytes {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} bytes", self.len())
    }
}
