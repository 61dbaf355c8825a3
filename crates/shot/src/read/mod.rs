//! From a shot's text to a checked shot. Each kind of table has a file of its own.

mod animation;
mod arrange;
mod bodies;
mod body;
mod camera;
mod ends;
mod force;
mod fracture;
mod glue;
mod goal;
mod ignore;
mod joint;
mod layer;
mod material;
mod paint;
mod pattern;
mod plain;
mod ragdoll;
mod ride;
mod shape;
mod skeleton;
mod surroundings;
mod targets;
mod timing;
mod track;
mod vary;
mod warnings;

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use manyworlds_formats::Original;
use manyworlds_physics::{Blueprint, Scene};

pub use self::targets::{load_targets, parse_targets};
use crate::assets::{Assets, Loaded};
use crate::document::{Result, Table, TomlText, Value};
use crate::draft::Draft;
use crate::import::{self, Importer};
use crate::names::{self, BodyNames};
use crate::{
    Clock, Diagnostic, Goal, MotionSignature, Shot, Source, TakeReader, advice, cache, keys, limits, round,
    shatter,
};

/// No more are listed: a scene of a thousand open props would bury the rest of a command's output.
const WARNINGS: usize = 40;

struct ShotReader<'a> {
    document: TomlText<'a>,
    clock: Clock,
    /// In physical seconds.
    duration: f64,
    assets: Assets,
    take_reader: TakeReader,
    /// The size of each different mesh so far, by its model's key.
    triangles: HashMap<u64, usize>,
    warnings: Vec<Diagnostic>,
}

pub fn shot(source: &Source, folder: Option<&Path>, take_reader: TakeReader) -> Result<Shot> {
    let document = TomlText::of(source);
    let raw = document.parse()?;
    let top = Table::top(document, &raw, &keys::all(keys::SHOT))?;
    let (clock, screen_duration) = timing::timing(&top)?;
    let assets = Assets::of(source, folder);
    let duration = clock.physical(screen_duration);
    let reader = ShotReader {
        document,
        clock,
        duration,
        assets,
        take_reader,
        triangles: HashMap::new(),
        warnings: Vec::new(),
    };
    cache::keeping(|| reader.shot(&top, source, screen_duration))
}

/// `assets` has the tracks that they may name.
pub fn criteria(shot: &Shot, document: TomlText, assets: &mut Assets) -> Result<Vec<Goal>> {
    let raw = document.parse()?;
    let sections = if raw.contains_key("duration") { keys::SHOT } else { &[keys::CRITERIA] };
    let top = Table::top(document, &raw, &keys::all(sections))?;
    let (mut cameras, clock, names) = (shot.cameras.clone(), &shot.clock(), &BodyNames::of(shot));
    camera::cameras(&top, clock, &mut cameras)?;
    let goals = goal::Context {
        names,
        blueprint: shot.scene.blueprint(),
        cameras: &cameras,
        clock,
        duration: shot.duration,
    }
    .goals(&top, assets)?;
    if let Some(refusal) = goals.iter().flat_map(|goal| &goal.warnings).find(|it| it.is_refusal) {
        return Err(refusal.clone());
    }
    if goals.is_empty() {
        let error = document.at(0, "there are no goals here, so every world would match");
        return Err(error.help("add a [[want]], an [[avoid]], a [[key]] or a [[follow]]"));
    }
    Ok(goals)
}

impl ShotReader<'_> {
    fn shot(mut self, top: &Table, source: &Source, screen_duration: f64) -> Result<Shot> {
        let (clock, duration) = (&self.clock.clone(), self.duration);
        let mut blueprint = surroundings::surroundings(top, clock)?;
        let tables = top.sections("body")?;
        let mut importer = top.read("import", |it| self.import(it, screen_duration))?;
        if let Some(gravity) = importer.as_ref().and_then(Importer::gravity).filter(|_| !top.has("gravity")) {
            blueprint.gravity = gravity;
        }

        let scene = importer.as_ref().map(|it| it.original.scene.clone());
        let named = names::of_tables(&tables, scene.as_deref())?;
        let imported = importer.as_mut().map(|it| it.bodies(&named)).transpose()?.unwrap_or_default();
        let listed = self.bodies(&tables, &named, imported);
        // A table cannot find a node whose name was refused, and that refusal says why.
        let (mut drafts, mut groups) = listed
            .map_err(|error| self.warnings.iter().find(|it| it.is_refusal).cloned().unwrap_or(error))?;
        let places = self.fractures(&tables, &mut drafts, &mut groups)?;
        importer.iter_mut().for_each(|importer| importer.renumber(&places));
        let figures = top.sections("ragdoll")?;
        let mut ragdolls = self.ragdolls(&figures, &mut drafts, &mut groups, &mut blueprint.joints)?;
        let layers = self.layers(top, &tables, &mut drafts, &mut groups)?;
        bodies::check_ids(&drafts, self.document)?;
        self.rides(&tables, &mut drafts, importer.as_ref(), screen_duration)?;
        vary::of_shot(top, &mut blueprint, &mut drafts)?;
        tables.iter().chain(&figures).for_each(|table| self.warn_of_late_times(table));
        let (mut bodies, mut shape_keys) = (Vec::new(), Vec::new());
        for draft in &drafts {
            let compiled = draft.compile(self.document, clock, &mut self.warnings)?;
            bodies.push(compiled.body);
            shape_keys.push(compiled.key);
            blueprint.bodies.push(compiled.physics);
        }
        round::set_rolling_radii(&drafts, &shape_keys, &mut blueprint.bodies);
        shatter::show(&drafts, &blueprint.bodies, &mut bodies, &mut shape_keys);

        let import = layer::original(&layers, importer.as_ref().map(|it| it.original.clone()), &mut bodies);

        let names = BodyNames::new(&bodies, &groups);
        blueprint.pairs = material::pairs(top, &names)?;
        self.warnings.extend(names.namesake(&tables));
        let of_bodies = drafts.iter().enumerate().filter_map(|(body, it)| Some((body, &tables[it.table?])));
        let of_limbs =
            ragdolls.iter().flat_map(|it| it.bodies.clone().map(|body| (body, &figures[it.table])));
        ignore::ignores(of_bodies.chain(of_limbs), &names, clock, &mut blueprint.bodies)?;
        let shapes = arrange::shapes(&blueprint, &drafts, &tables);
        if let Some(shapes) = &shapes {
            arrange::place_copies(shapes, &mut blueprint.bodies, &mut drafts, &tables, &names)?;
        }
        let plain = shatter::install(&mut drafts, &mut blueprint);
        arrange::at_rest(&mut blueprint, &drafts, |blueprint| {
            self.connect(top, &names, blueprint)?;
            let own = blueprint.joints.len();
            importer.iter_mut().for_each(|importer| importer.connect(blueprint));
            let imported = blueprint.joints[own..].iter_mut();
            imported.for_each(|joint| ends::move_to_nearest(joint, &names, &blueprint.bodies));
            Ok(())
        })?;
        let mut unbroken = plain.map(|plain| shatter::unbroken(&blueprint, plain));
        if let Some(shapes) = shapes {
            arrange::apply_presets(&shapes, unbroken.as_mut().unwrap_or(&mut blueprint), &drafts);
        }
        unbroken.iter().for_each(|unbroken| shatter::copy_limits(unbroken, &mut blueprint));
        self.glue(top, &tables, &drafts, &names, &mut blueprint)?;
        let mut cameras = Vec::new();
        if let Some(importer) = importer {
            cameras = importer.cameras();
            self.warnings.extend(importer.warnings());
        }
        layers.iter().for_each(|it| layer::cameras(it, &mut cameras));
        ragdolls.extend(layers.iter().flat_map(layer::ragdolls));
        camera::cameras(top, clock, &mut cameras)?;
        let context =
            goal::Context { names: &names, blueprint: &blueprint, cameras: &cameras, clock, duration };
        let goals = context.goals(top, &mut self.assets)?;
        let paints = self.paints(top, &context, &bodies, &ragdolls)?;

        self.warnings.extend(goals.iter().flat_map(|goal| goal.warnings.clone()));

        let setup = Arc::new(MotionSignature::new(duration, &blueprint, &shape_keys));
        let scene = Arc::new(Scene::new(blueprint).playing(layer::playbacks(&layers)));
        self.warn_of_overlaps(unbroken.map(Scene::new).as_ref().unwrap_or(&scene), &drafts, &tables);
        let inputs = self.assets.paths_on_disk();
        let source = Source { files: self.assets.used, ..source.clone() };
        let mut warnings = self.warnings;
        warnings.sort_by_key(|warning| !warning.is_refusal);
        if warnings.len() > WARNINGS {
            let left_out = warnings.split_off(WARNINGS - 1).len();
            warnings.push(Diagnostic::new(&source.name, format!("{left_out} more warnings are not shown")));
        }
        crate::note::complete(&mut warnings, top, &bodies, &ragdolls);
        Ok(Shot {
            source,
            duration,
            screen_duration,
            speed: clock.speed.clone(),
            fps: clock.fps,
            start_frame: clock.start_frame,
            names: names.index,
            bodies,
            groups,
            arrangements: arrange::arrangements(&drafts),
            ragdolls,
            cameras,
            goals,
            layers,
            paints,
            take_reader: self.take_reader,
            import,
            inputs,
            scene,
            warnings,
            motion_key: setup.motion_key(),
            setup,
        })
    }

    /// Adds the joints and forces that tables give.
    fn connect(&mut self, top: &Table, names: &BodyNames, blueprint: &mut Blueprint) -> Result<()> {
        for table in top.sections("joint")? {
            let joint = joint::joint(&table, names, &blueprint.bodies, &self.clock)?;
            self.warn_of_late_times(&table);
            self.warn_if_idle(&table, &blueprint.bodies, [joint.body].into_iter().chain(joint.base));
            blueprint.joints.push(joint);
        }
        blueprint.forces = self.forces(top, names, &blueprint.bodies)?;
        blueprint.forces.extend(self.fields(top, names, &blueprint.bodies)?);
        Ok(())
    }

    fn warn_of_overlaps(&mut self, scene: &Scene, drafts: &[Draft], tables: &[Table]) {
        self.warnings
            .extend(advice::overlaps(scene, |body, message| self.document.at(drafts[body].offset, message)));
        for (body, table) in drafts.iter().enumerate().filter_map(|(at, it)| Some((at, &tables[it.table?]))) {
            if let Some(release) = table.get("release").filter(|_| table.has("ride"))
                && let Some((cause, help)) = advice::released_inside(scene, body)
            {
                self.warnings.push(release.error(cause).help(help));
            }
        }
    }

    fn import<'a>(&mut self, value: &Value<'a>, duration: f64) -> Result<Importer<'a>> {
        let mut start = f64::from(self.clock.start_frame) / self.clock.fps.per_second();
        let table = value.table()?;
        let file = table.need("file")?;
        // The file's frame 0 is at its time 0, wherever the shot starts.
        let of_file = Clock { start_frame: 0, ..self.clock.clone() };
        table.set("start", &mut start, |it| it.screen_time(&of_file))?;
        let (fixed, sized) = (table.flag("fixed")?, shape::is_sized(&table));
        let loose = table.read("loose", |it| it.list(0..=limits::TABLES))?.unwrap_or_default();
        let options = import::ImportOptions { duration, clock: self.clock.clone(), fixed, loose, sized };
        let loaded = self.assets.scene(file.text()?, &import::choice(&table)?);
        let loaded = self.opened(loaded, &file)?;
        let to_world = shape::stated_to_metres(&table, loaded.content.scene.stated)?.to_homogeneous();
        let original = Original { scene: loaded.content.scene.clone(), to_world, start };
        Ok(Importer::new(file, original, loaded.content.models.clone(), options))
    }

    /// Passes on what a file's reader had to say, once, at the value that first names the file.
    fn opened<T>(
        &mut self,
        loaded: manyworlds_formats::Result<Arc<Loaded<T>>>,
        file: &Value,
    ) -> Result<Arc<Loaded<T>>> {
        let loaded = loaded.map_err(|error| file.error(format!("cannot be read: {error}")))?;
        for new in loaded.warnings.iter().map(|warning| file.passed_on(warning)) {
            if self.warnings.iter().all(|warning| warning.message != new.message) {
                self.warnings.push(new);
            }
        }
        Ok(loaded)
    }
}
