//! A glTF document with its one buffer, and the two ways to save it.

use std::io::{self, Write};

use base64::Engine;
use nalgebra::Matrix4;
use rustc_hash::FxHashMap;
use serde_json::{Value, json};

use crate::{Color, TextureImage};

const FLOAT: u32 = 5126;
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

pub struct File {
    /// An object.
    pub json: Value,
    /// Its length is a multiple of 4.
    buffer: Vec<u8>,
    /// How many of its first materials are those of an imported scene.
    pub imported_materials: usize,
    /// The index of each image that has been added, by its key.
    images: FxHashMap<u64, usize>,
    /// The index of each material that the pieces of a fractured body share, by its name, colour and texture's hash.
    pub shared_materials: FxHashMap<(String, Option<Color>, u64), usize>,
}

impl File {
    pub fn new(json: Value) -> Self {
        Self {
            json,
            buffer: Vec::new(),
            imported_materials: 0,
            images: FxHashMap::default(),
            shared_materials: FxHashMap::default(),
        }
    }

    /// Adds to one of the document's arrays, and returns the index.
    pub fn push(&mut self, array: &str, item: Value) -> usize {
        match &mut self.json[array] {
            Value::Array(items) => {
                items.push(item);
                items.len() - 1
            }
            absent => {
                *absent = json!([item]);
                0
            }
        }
    }

    /// Adds an extension's name to one of the document's lists of them, unless it is there.
    pub fn declare(&mut self, list: &str, name: Value) {
        if !self.json[list].as_array().is_some_and(|names| names.contains(&name)) {
            self.push(list, name);
        }
    }

    /// The length of one of the document's arrays.
    pub fn count(&self, array: &str) -> usize {
        self.json[array].as_array().map_or(0, Vec::len)
    }

    /// Returns the other's document, and where its bytes now start.
    pub fn append_buffer(&mut self, other: Self) -> (Value, usize) {
        let first = self.buffer.len();
        self.buffer.extend(other.buffer);
        (other.json, first)
    }

    /// Adds bytes to the buffer, and points `view` at them.
    pub fn store(&mut self, bytes: &[u8], mut view: Value) -> usize {
        (view["buffer"], view["byteOffset"], view["byteLength"]) =
            (0.into(), self.buffer.len().into(), bytes.len().into());
        self.buffer.extend(bytes);
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    /// Its index. It is stored once, however many textures use it.
    pub fn image(&mut self, image: &TextureImage) -> usize {
        if !self.images.contains_key(&image.key) {
            let json =
                json!({ "bufferView": self.store(&image.bytes, json!({})), "mimeType": image.media_type });
            let index = self.push("images", json);
            self.images.insert(image.key, index);
        }
        self.images[&image.key]
    }

    /// An accessor of the values or times of keys.
    pub fn keys<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.floats(values, json!({}))
    }

    /// An accessor of an attribute of vertices.
    pub fn attribute<const N: usize>(&mut self, values: &[[f32; N]]) -> usize {
        self.floats(values, json!({ "target": ARRAY_BUFFER }))
    }

    pub fn matrices(&mut self, matrices: &[Matrix4<f32>]) -> usize {
        let entries = |matrix: &Matrix4<f32>| std::array::from_fn(|entry| matrix[entry]);
        self.floats::<16>(&Vec::from_iter(matrices.iter().map(entries)), json!({}))
    }

    /// An accessor of the joints that move each vertex.
    pub fn joints(&mut self, joints: &[[u16; 4]]) -> usize {
        let bytes: Vec<u8> = joints.as_flattened().iter().flat_map(|joint| joint.to_le_bytes()).collect();
        let view = self.store(&bytes, json!({ "target": ARRAY_BUFFER }));
        self.push("accessors", json!({ "bufferView": view, "componentType": UNSIGNED_SHORT, "count": joints.len(), "type": "VEC4" }))
    }

    pub fn indices(&mut self, indices: &[u32]) -> usize {
        let bytes: Vec<u8> = indices.iter().flat_map(|index| index.to_le_bytes()).collect();
        let view = self.store(&bytes, json!({ "target": ELEMENT_ARRAY_BUFFER }));
        self.push("accessors", json!({ "bufferView": view, "componentType": UNSIGNED_INT, "count": indices.len(), "type": "SCALAR" }))
    }

    fn floats<const N: usize>(&mut self, values: &[[f32; N]], view: Value) -> usize {
        let bytes: Vec<u8> = values.as_flattened().iter().flat_map(|value| value.to_le_bytes()).collect();
        let bound = |pick: fn(f32, f32) -> f32| -> Vec<_> {
            (0..N).map(|c| values.iter().map(|value| value[c]).reduce(pick)).collect()
        };
        let kind = match N {
            1 => "SCALAR".into(),
            16 => "MAT4".into(),
            _ => format!("VEC{N}"),
        };
        let accessor = json!({
            "bufferView": self.store(&bytes, view),
            "componentType": FLOAT,
            "count": values.len(),
            "type": kind,
            "min": bound(f32::min),
            "max": bound(f32::max),
        });
        self.push("accessors", accessor)
    }

    /// The buffer goes into the file, so that there is only one to write, and to send.
    pub fn write_json(mut self, out: &mut dyn Write) -> io::Result<()> {
        if !self.buffer.is_empty() {
            let mut uri = String::from("data:application/octet-stream;base64,");
            base64::engine::general_purpose::STANDARD.encode_string(&self.buffer, &mut uri);
            self.push("buffers", json!({ "byteLength": self.buffer.len(), "uri": uri }));
        }
        serde_json::to_writer_pretty(&mut *out, &self.json)?;
        writeln!(out)
    }

    pub fn write_glb(mut self, out: &mut dyn Write) -> io::Result<()> {
        if !self.buffer.is_empty() {
            self.push("buffers", json!({ "byteLength": self.buffer.len() }));
        }
        let mut json = serde_json::to_vec(&self.json)?;
        json.resize(json.len().next_multiple_of(4), b' ');
        let chunks =
            [(b"JSON", &json), (b"BIN\0", &self.buffer)].into_iter().filter(|(_, bytes)| !bytes.is_empty());
        let length = 12 + chunks.clone().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
        let length =
            u32::try_from(length).map_err(|_| io::Error::other("a GLB file cannot hold more than 4 GB"))?;
        out.write_all([*b"glTF", 2u32.to_le_bytes(), length.to_le_bytes()].as_flattened())?;
        for (tag, bytes) in chunks {
            out.write_all([(bytes.len() as u32).to_le_bytes(), *tag].as_flattened())?;
            out.write_all(bytes)?;
        }
        Ok(())
    }
}
