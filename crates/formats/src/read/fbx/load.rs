//! Parsing, within limits, and what to say when that fails.

use std::borrow::Cow;

use rustc_hash::FxHashSet;
use ufbx::{ErrorType, WarningType};

use super::convert::place;
use crate::ErrorKind;
use crate::error::{Fault, Faulty, Locate};
use crate::read::{DEEPEST_HIERARCHY, ReadContext, Wanted};

/// The bytes of memory that a file may take: this many to start with, and this many for each of its own. Its arrays
/// are compressed, so a small file can ask for much.
const MEMORY: [usize; 2] = [256 << 20, 256];

pub fn memory_for(file_bytes: usize) -> ufbx::AllocatorOpts {
    ufbx::AllocatorOpts { memory_limit: memory_limit(file_bytes), ..Default::default() }
}

fn memory_limit(file_bytes: usize) -> usize {
    MEMORY[1].saturating_mul(file_bytes).saturating_add(MEMORY[0])
}

fn limited(file_bytes: usize) -> ufbx::LoadOpts<'static> {
    ufbx::LoadOpts {
        temp_allocator: memory_for(file_bytes),
        result_allocator: memory_for(file_bytes),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: DEEPEST_HIERARCHY as u32,
        ..Default::default()
    }
}

/// `ufbx` is given bytes and no path, and opens no file itself.
pub fn load(bytes: &[u8], cx: &mut ReadContext) -> Faulty<ufbx::SceneRoot> {
    let bytes = &*with_line_feeds(bytes);
    let options = ufbx::LoadOpts {
        ignore_animation: cx.wanted == Wanted::Mesh,
        skip_mesh_parts: true,
        clean_skin_weights: true,
        index_error_handling: ufbx::IndexErrorHandling::NoIndex,
        // Maya's joints do not inherit their parents' scale. Ours do, so theirs is undone.
        inherit_mode_handling: ufbx::InheritModeHandling::Compensate,
        target_camera_axes: ufbx::CoordinateAxes::right_handed_y_up(),
        ..limited(bytes.len())
    };
    let is_fbx = || last_place(bytes, b"FBX").is_some();
    let file = ufbx::load_memory(bytes, options).map_err(|error| match is_fbx() {
        true => fault(&error, bytes.len()),
        false => Fault::malformed("it is not an FBX file"),
    })?;
    ensure!(file.nodes.count > 1, "it has no objects: it is cut short, or nothing was selected for export");
    // `ufbx` takes text that stops early, and what it has read by then may have no connections.
    let are_connections_whole =
        || last_place(bytes, b"Connections").is_some_and(|at| bytes[at..].contains(&b'}'));
    ensure!(
        !file.metadata.ascii || file.metadata.version < 6000 || are_connections_whole(),
        "it is cut short"
    );
    if let Some(node) = lost_mesh(&file, bytes) {
        return Err(Fault::malformed("it refers to a mesh that the file does not have").at(|| place(node)));
    }
    for warning in &file.metadata.warnings {
        match warning.type_ {
            WarningType::TruncatedArray | WarningType::MissingGeometryData => {
                cx.note("a mesh lacks some of its normals, UVs, colours or materials")
            }
            WarningType::DuplicateObjectId => cx.note("two of its objects have one id, and may be mixed up"),
            WarningType::UnsupportedVersion => {
                cx.note(format!("its version, {}, is not known, and may be misread", file.metadata.version))
            }
            _ => {}
        }
    }
    if file.meshes.iter().any(|mesh| mesh.element.instances.is_empty()) {
        cx.note("a mesh belongs to no node, and was left out");
    }
    if !file.cache_deformers.is_empty() {
        cx.note("a body is rigid, so its geometry caches were ignored");
    }
    if !file.constraints.is_empty() && cx.wanted != Wanted::Mesh {
        cx.note("its constraints were ignored: export it with its animation baked");
    }
    Ok(file)
}

/// `ufbx` ends a comment only at a line feed, so text whose lines end in CR alone would be one comment.
fn with_line_feeds(bytes: &[u8]) -> Cow<'_, [u8]> {
    if bytes.contains(&b'\n') || bytes.starts_with(b"Kaydara FBX Binary") {
        return bytes.into();
    }
    bytes.iter().map(|&byte| if byte == b'\r' { b'\n' } else { byte }).collect()
}

fn last_place(bytes: &[u8], word: &[u8]) -> Option<usize> {
    bytes.windows(word.len()).rposition(|it| it == word)
}

/// A node that should show a mesh, and is connected to a missing object instead. `ufbx` drops such a connection in
/// silence, so a file that may have one is parsed again, for its bare records.
fn lost_mesh<'a>(file: &'a ufbx::Scene, bytes: &[u8]) -> Option<&'a ufbx::Node> {
    let is_empty = |node: &&ufbx::Node| node.attrib.is_none() && !node.is_root;
    file.nodes.into_iter().find(is_empty).filter(|_| file.metadata.version >= 7000)?;
    let again = ufbx::LoadOpts { retain_dom: true, ignore_all_content: true, ..limited(bytes.len()) };
    let again = ufbx::load_memory(bytes, again).ok()?;
    let root = again.dom_root.as_deref()?;
    let section = |name: &'static str| {
        root.children.into_iter().filter(move |it| it.name == name).flat_map(|it| &it.children)
    };
    let id = |record: &ufbx::DomNode, place: usize| Some(record.values.get(place)?.value_int);
    let known = FxHashSet::from_iter(section("Objects").filter_map(|it| id(it, 0)));
    let broken = section("Connections").filter(|it| id(it, 1).is_some_and(|source| !known.contains(&source)));
    let owners = FxHashSet::from_iter(broken.filter_map(|it| id(it, 2)));
    let has_lost = |record: &ufbx::DomNode| {
        record.values.get(2).is_some_and(|it| *it.value_blob == *b"Mesh")
            && id(record, 0).is_some_and(|it| owners.contains(&it))
    };
    let lost = again
        .nodes
        .into_iter()
        .filter(is_empty)
        .find(|it| it.element.dom_node.as_deref().is_some_and(has_lost))?;
    file.nodes.into_iter().filter(is_empty).find(|node| *node.element.name == *lost.element.name)
}

pub fn fault(error: &ufbx::Error, file_bytes: usize) -> Fault {
    let too_large = |limit, what| ErrorKind::TooLarge { limit, what }.into();
    match error.type_ {
        ErrorType::MemoryLimit | ErrorType::OutOfMemory | ErrorType::AllocationLimit => {
            too_large(memory_limit(file_bytes), "bytes of memory, for a file of its size")
        }
        ErrorType::NodeDepthLimit => too_large(DEEPEST_HIERARCHY, "levels of nodes"),
        ErrorType::TruncatedFile => Fault::malformed("it is cut short"),
        ErrorType::UnsupportedVersion => {
            Fault::unsupported("its version of FBX cannot be read: export it as FBX 2020")
        }
        _ => Fault::malformed("it is damaged or cut short, or its nodes form a cycle: export it again"),
    }
}
