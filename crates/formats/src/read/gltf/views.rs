//! The bytes behind a glTF document: its container, buffers, buffer views and images.

use draco_gltf::container::decode_data_uri;
use draco_gltf::{MeshoptFilter, MeshoptMode, meshopt};

use super::schema::{self, Root, item};
use crate::error::{Fault, Faulty, Locate, within_limit};
use crate::read::{ReadContext, text};
use crate::scene::source::Bytes;

/// What all of a file's meshopt views may unpack to.
const MOST_UNPACKED_BYTES: usize = 1_000_000_000;

/// No meshopt stream packs tighter than this, so a larger count is a false promise.
const BEST_MESHOPT_RATIO: usize = 1024;

/// The JSON, and the binary chunk if the file is a GLB that has one.
pub fn split(file: &Bytes) -> Faulty<(Bytes, Option<Bytes>)> {
    if !file.starts_with(b"glTF") {
        return Ok((file.clone(), None));
    }
    let word = |at: usize| -> Faulty<usize> {
        let Some(bytes) = file.get(at..).and_then(<[u8]>::first_chunk) else { bail!("it is cut short") };
        Ok(u32::from_le_bytes(*bytes) as usize)
    };
    if word(4)? != 2 {
        return Err(other_version(&word(4)?.to_string()));
    }
    let (promised, held) = (word(8)?, file.len());
    ensure!(promised <= held, "it promises {promised} bytes and holds {held}: it is cut short");
    let json = file.part(20, word(12)?)?;
    let next = 20 + json.len();
    let has_binary = file.get(next + 4..next + 8) == Some(b"BIN\0");
    Ok((json, if has_binary { Some(file.part(next + 8, word(next)?)?) } else { None }))
}

pub fn other_version(version: &str) -> Fault {
    Fault::unsupported(format!("it is glTF version {}, and only version 2 is read", text::quoted(version)))
}

/// The contents of each buffer view, unpacked.
pub fn read(root: &Root, binary: Option<&Bytes>, cx: &mut ReadContext) -> Faulty<Vec<Bytes>> {
    // A buffer is read only if a view needs it: meshopt leaves one that stands for the unpacked data.
    let mut buffers = vec![None; root.buffers.len()];
    let mut part = |index: usize, offset: usize, length: usize| {
        let buffer = item(&root.buffers, "buffer", index)?;
        let bytes: &Bytes = match &mut buffers[index] {
            Some(bytes) => bytes,
            empty => empty.insert(read_buffer(buffer, binary, cx).in_item("buffer", index)?),
        };
        bytes.part(offset, length)
    };
    let mut unpacked = 0;
    let mut view = |view: &schema::BufferView| match &view.extensions.meshopt {
        None => part(view.buffer, view.byte_offset, view.byte_length),
        Some(packed) => {
            unpack(packed, &part(packed.buffer, packed.byte_offset, packed.byte_length)?, &mut unpacked)
        }
    };
    let views = root.buffer_views.iter().enumerate();
    views.map(|(index, each)| view(each).in_item("buffer view", index)).collect()
}

fn read_buffer(buffer: &schema::Buffer, binary: Option<&Bytes>, cx: &mut ReadContext) -> Faulty<Bytes> {
    match &buffer.uri {
        Some(uri) => fetch(uri, cx, |_| true),
        None => binary
            .cloned()
            .ok_or_else(|| Fault::malformed("it has no `uri`, and the file has no binary chunk")),
    }
}

fn fetch(uri: &str, cx: &mut ReadContext, accept: impl Fn(&[u8]) -> bool) -> Faulty<Bytes> {
    if uri.starts_with("data:") {
        let bytes = decode_data_uri(uri, None).map_err(|_| Fault::malformed("its `data:` URI is damaged"))?;
        return Ok(Bytes::new(bytes));
    }
    // Names should be percent-encoded, but some exporters write them as they are.
    let decoded = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let mut read = |name: &str| cx.files.read_referred(cx.path, name, &accept);
    read(&decoded).or_else(|error| read(uri).map_err(|_| error)).map(Bytes::new).map_err(Fault::referred)
}

fn unpack(packed: &schema::Meshopt, source: &[u8], total: &mut usize) -> Faulty<Bytes> {
    let size = packed.count.saturating_mul(packed.byte_stride);
    let is_backed = size <= source.len().saturating_mul(BEST_MESHOPT_RATIO);
    ensure!(is_backed, "it promises {size} bytes from a meshopt stream of {}", source.len());
    *total = total.saturating_add(size);
    within_limit(*total, MOST_UNPACKED_BYTES, "bytes of unpacked meshopt data")?;
    let damaged = |error: draco_gltf::GltfError| Fault::malformed(error.to_string());
    let mode = MeshoptMode::from_name(&packed.mode).map_err(damaged)?;
    let filter = MeshoptFilter::from_name(packed.filter.as_deref().unwrap_or("NONE")).map_err(damaged)?;
    let mut bytes = vec![0; size];
    meshopt::decode_buffer_view(&mut bytes, source, mode, filter, packed.count, packed.byte_stride)
        .map_err(damaged)?;
    Ok(Bytes::new(bytes))
}

/// For each image that is wanted, has a URI and could be read, its media type and bytes.
pub fn read_images(
    root: &Root,
    is_wanted: impl Fn(usize) -> bool,
    cx: &mut ReadContext,
) -> Vec<Option<(&'static str, Bytes)>> {
    let read = |(index, image): (usize, &schema::Image)| match fetch(
        image.uri.as_ref().filter(|_| is_wanted(index))?,
        cx,
        |bytes| media_type(bytes).is_some(),
    ) {
        Ok(bytes) => Some((media_type(&bytes)?, bytes)),
        Err(fault) => {
            cx.note(format!("a texture was left out: {}", fault.into_cause()));
            None
        }
    };
    root.images.iter().enumerate().map(read).collect()
}

fn media_type(image: &[u8]) -> Option<&'static str> {
    let marks: [(usize, &[u8], &str); 5] = [
        (0, b"\x89PNG", "image/png"),
        (0, b"\xff\xd8\xff", "image/jpeg"),
        (0, b"\xabKTX 20", "image/ktx2"),
        (8, b"WEBP", "image/webp"),
        (4, b"ftypavif", "image/avif"),
    ];
    let found = marks.into_iter().find(|(at, mark, _)| image.get(*at..at + mark.len()) == Some(mark));
    found.map(|(.., name)| name)
}
