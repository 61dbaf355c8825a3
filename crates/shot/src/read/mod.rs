//! From a shot's text to a checked shot. Each kind of table has a file of its own.

mod animation;
mod body;
mod camera;
mod force;
mod goal;
mod joint;
mod names;
mod shape;
mod slips;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use manyworlds_formats::{Original, Warning};
use manyworlds_physics::{Blueprint, Scene};

use crate::assets::Assets;
use crate::document::{Document, Result, Table, Value, suggest};
use crate::draft::Draft;
use crate::import::{self, Importer};
use crate::{Diagnostic, FrameRate, Goal, Shot, Source, advice, cache, limits};
use names::Names;

const SETTINGS: &[&str] = &["duration", "fps", "start_frame", "gravity", "wind", "vary", "impact", "import"];
const MOTION: &[&str] = &["body", "joint", "push", "torque", "spring"];
const CRITERIA: &[&str] = &["camera", "want", "avoid", "key"];

/// No more are listed: a scene of a thousand open props would bury the rest of a command's output.
const WARNINGS: usize = 40;

struct Reader<'a> {
    document: Document<'a>,
    assets: Assets,
    /// The size of each different mesh so far, by its model's key.
    triangles: HashMap<u64, usize>,
    warnings: Vec<Diagnostic>,
}

pub fn shot(source: &Source, folder: Option<&Path>) -> Result<Shot> {
    let document = Document::new(&source.name, &source.text);
    let raw = document.parse()?;
    let top = Table::top(document, &raw);
    top.forbid(&["speed"], "is not supported: retime the exported motion instead")?;
    let top = top.with_keys(&[SETTINGS, MOTION, CRITERIA])?;
    let assets = Assets::new(folder, source.files.clone());
    let reader = Reader { document, assets, triangles: HashMap::new(), warnings: Vec::new() };
    cache::keeping(|| reader.shot(&top, source))
}

pub fn criteria(shot: &Shot, document: Document) -> Result<Vec<Goal>> {
    let raw = document.parse()?;
    let top = Table::top(document, &raw);
    let keys: &[&[&str]] = if top.has("duration") { &[SETTINGS, MOTION, CRITERIA] } else { &[CRITERIA] };
    let top = top.with_keys(keys)?;
    let mut cameras = shot.cameras.clone();
    camera::cameras(&top, &mut cameras)?;
    goal::Context { names: &Names::new(&shot.bodies), cameras: &cameras, duration: shot.duration }.goals(&top)
}

impl Reader<'_> {
    fn shot(mut self, top: &Table, source: &Source) -> Result<Shot> {
        let (duration, fps) = timing(top)?;
        let start_frame = top.read("start_frame", |it| it.whole(-1_000_000..=10_000_000))?.unwrap_or(0);
        let mut blueprint = surroundings(top)?;
        let tables = top.sections("body", body::KEYS, limits::TABLES)?;
        let start = f64::from(start_frame) / fps.per_second();
        let mut importer = top.read("import", |it| self.import(it, start, duration))?;

        let named: Vec<&str> =
            tables.iter().map(|table| table.need("name")?.text()).collect::<Result<_>>()?;
        let imported = importer.as_mut().map(|it| it.bodies(&named)).transpose()?.unwrap_or_default();
        let drafts = self.bodies(top, &tables, imported)?;
        for table in &tables {
            self.warnings.extend(table.get("animation").and_then(|it| slips::lost_turns(&it)));
            self.warnings.extend(table.get("release").and_then(|it| slips::late(&it, duration)));
        }
        let (mut bodies, mut body_keys) = (Vec::new(), Vec::new());
        for draft in &drafts {
            let compiled = draft.compile(self.document, &mut self.warnings)?;
            bodies.push(compiled.body);
            body_keys.push(compiled.key);
            blueprint.bodies.push(compiled.physics);
        }

        let names = Names::new(&bodies);
        for table in top.sections("joint", &[joint::KEYS], limits::TABLES)? {
            let joint = joint::joint(&table, &names, &blueprint.bodies)?;
            self.warnings.extend(slips::idle(&table, &blueprint.bodies, [Some(joint.body), joint.base]));
            blueprint.joints.push(joint);
        }
        blueprint.forces = force::forces(top, &names, &blueprint.bodies, duration, &mut self.warnings)?;
        let (mut cameras, mut import) = (Vec::new(), None);
        if let Some(mut importer) = importer {
            importer.connect(&drafts, &mut blueprint);
            cameras = importer.cameras();
            self.warnings.extend(importer.warnings());
            import = Some(importer.original);
        }
        camera::cameras(top, &mut cameras)?;
        let goals = goal::Context { names: &names, cameras: &cameras, duration }.goals(top)?;

        // Bodies go by their keys, since printing one would print its meshes.
        let physical = std::mem::take(&mut blueprint.bodies);
        let motion_key = cache::hash_printed((duration, &blueprint, body_keys));
        let scene = Arc::new(Scene::new(Blueprint { bodies: physical, ..blueprint }));
        self.warnings
            .extend(advice::overlaps(&scene, |body, message| self.document.at(drafts[body].offset, message)));
        let inputs = self.assets.paths_on_disk();
        let source = Source { files: self.assets.used, ..Source::new(&source.name, &source.text) };
        let mut warnings = self.warnings;
        if warnings.len() > WARNINGS {
            let left_out = warnings.split_off(WARNINGS - 1).len();
            warnings.push(Diagnostic::new(&source.name, format!("{left_out} more warnings are not shown")));
        }
        Ok(Shot {
            source,
            duration,
            fps,
            start_frame,
            bodies,
            cameras,
            goals,
            import,
            inputs,
            scene,
            warnings,
            motion_key,
        })
    }

    /// The imported bodies, and then those that only a table names.
    fn bodies(&mut self, top: &Table, tables: &[Table], mut drafts: Vec<Draft>) -> Result<Vec<Draft>> {
        let imported = drafts.len();
        let mut indices: HashMap<String, usize> =
            drafts.iter().map(|it| it.body.name.clone()).zip(0..).collect();
        for (number, table) in tables.iter().enumerate() {
            let value = table.need("name")?;
            let name = value.text()?;
            let index = *indices.entry(name.into()).or_insert(drafts.len());
            if index == drafts.len() {
                if imported > 0 && !shape::KINDS.iter().any(|kind| table.has(kind)) {
                    let help = suggest(name, drafts[..imported].iter().map(|it| it.body.name.as_str()));
                    return Err(table.error("has no shape, and is not in the imported scene").help(help));
                }
                drafts.push(Draft::new(name, table.offset));
            }
            let draft = &mut drafts[index];
            if draft.table.replace(number).is_some() {
                return Err(value
                    .error("is that of an earlier body")
                    .help("give each body a name of its own"));
            }
            draft.offset = table.offset;
            self.body(table, draft)?;
        }
        if drafts.len() > limits::TABLES {
            return Err(top.error(format!(
                "has {} bodies, and the limit is {}",
                drafts.len(),
                limits::TABLES
            )));
        }
        Ok(drafts)
    }

    fn import<'a>(&mut self, value: &Value<'a>, mut start: f64, duration: f64) -> Result<Importer<'a>> {
        let (mut file, mut to_world) = (value.clone(), nalgebra::Matrix4::identity());
        let mut options = import::Options { duration, fixed: false, sized: false };
        if value.is_table() {
            let table = value.table(&[&["file", "start", "fixed"], shape::MESH_OPTIONS])?;
            file = table.need("file")?;
            to_world = shape::to_metres(&table, shape::one_scale)?.to_homogeneous();
            table.set("start", &mut start, Value::signed)?;
            table.set("fixed", &mut options.fixed, Value::flag)?;
            options.sized = table.has("units") || table.has("scale");
        }
        let loaded = self
            .assets
            .scene(file.text()?)
            .map_err(|error| file.error(format!("cannot be read: {error}")))?;
        self.pass_on(&loaded.warnings, &file);
        let original = Original { scene: loaded.content.scene.clone(), to_world, start };
        Ok(Importer::new(file, original, loaded.content.models.clone(), options))
    }

    /// Passes on what a file's reader had to say, once, at the value that first names the file.
    fn pass_on(&mut self, warnings: &[Warning], value: &Value) {
        for message in warnings.iter().map(Warning::to_string) {
            if self.warnings.iter().all(|warning| warning.message != message) {
                self.warnings.push(value.remark(message));
            }
        }
    }
}

fn timing(top: &Table) -> Result<(f64, FrameRate)> {
    let value = top.need("duration")?;
    let duration = value.within(limits::DURATION)?;
    let rate = |it: &Value| {
        let rate = it.as_text().map_or_else(|| FrameRate::nearest(it.number().ok()?), FrameRate::parse);
        rate.ok_or_else(|| {
            it.expected(format!("from 0.001 to {}, or a ratio such as \"24000/1001\"", FrameRate::MOST))
        })
    };
    let fps = top.read("fps", rate)?.unwrap_or(FrameRate { frames: 24, seconds: 1 });
    match fps.frame_at(duration) {
        frames if frames > limits::FRAMES => Err(value
            .error(format!("comes to {frames} frames at this `fps`, and the limit is {}", limits::FRAMES))),
        _ => Ok((duration, fps)),
    }
}

/// A blueprint with all but its bodies, joints and forces.
fn surroundings(top: &Table) -> Result<Blueprint> {
    let mut blueprint = Blueprint::default();
    top.set("gravity", &mut blueprint.gravity, Value::vector)?;
    top.set("wind", &mut blueprint.wind, Value::vector)?;
    if let Some(vary) = top.read("vary", |it| it.table(&[&["gravity", "wind"]]))? {
        vary.set("gravity", &mut blueprint.vary_gravity, |it| it.per_axis(Value::unsigned))?;
        vary.set("wind", &mut blueprint.vary_wind, |it| it.per_axis(Value::unsigned))?;
    }
    if let Some(impact) = top.read("impact", |it| it.table(&[&["normal", "bounce"]]))? {
        impact.set("normal", &mut blueprint.impact.tilt, |it| it.within(0.0..=60.0).map(f64::to_radians))?;
        impact.set("bounce", &mut blueprint.impact.bounce, |it| it.within(0.0..=1.0))?;
    }
    Ok(blueprint)
}
