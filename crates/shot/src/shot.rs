//! A loaded, checked shot.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use manyworlds_formats::{Binding, Mesh, Original};
use manyworlds_physics::Scene;
use nalgebra::Isometry3;

use crate::assets::Assets;
use crate::document::Document;
use crate::read::Names;
use crate::source::read_text;
use crate::{
    Camera, Clock, Diagnostic, FrameRate, Goal, Ragdoll, Region, Setup, Source, Speed, Time, Visual, advice,
    read,
};

/// What the artist has set up, checked and compiled. Bodies have the same indices here and in the scene.
#[derive(Clone, Debug)]
pub struct Shot {
    /// With exactly the files that the shot uses.
    pub source: Source,
    /// In physical seconds, as every time inside the program is: [`Self::clock`] converts.
    pub duration: f64,
    /// The same on screen, as it is written.
    pub screen_duration: f64,
    pub speed: Speed,
    pub fps: FrameRate,
    /// The number that time 0 has in the artist's own program.
    pub start_frame: i32,
    pub bodies: Vec<Body>,
    /// Names that stand for several bodies.
    pub groups: Vec<BodyGroup>,
    pub ragdolls: Vec<Ragdoll>,
    pub cameras: Vec<Arc<Camera>>,
    /// In the file's order, with those that are switched off.
    pub goals: Vec<Goal>,
    pub import: Option<Original>,
    /// The files on disk that it was read from, which no output may overwrite.
    pub inputs: Vec<PathBuf>,
    /// Its blueprint has each body's role, start, material and limits, and the joints and forces.
    pub scene: Arc<Scene>,
    /// Where something was guessed or ignored.
    pub warnings: Vec<Diagnostic>,
    /// A hash of all that decides the motion, the duration included. Names, goals, cameras, colours, the frame
    /// rate, comments and spelling leave it alone. Compare it between shots; never store it.
    pub motion_key: u64,
    /// For a looser comparison, in which the duration and the order of the bodies may differ too.
    pub setup: Arc<Setup>,
}

/// How a body looks, and where it came from.
#[derive(Clone, Debug)]
pub struct Body {
    pub name: String,
    pub visuals: Vec<Visual>,
    /// Its place among the file's `[[body]]` tables. Copies share one, and an imported body has one only if a
    /// table adjusts it.
    pub table: Option<usize>,
    /// The imported node that it stands for.
    pub binding: Option<Binding>,
}

/// The copies of one table, or the bodies that name one `group`.
#[derive(Clone, Debug)]
pub struct BodyGroup {
    pub name: String,
    /// At least one.
    pub bodies: Vec<usize>,
    /// Where copies were scattered.
    pub scatter: Option<Region>,
}

impl Body {
    /// All of its visuals as one mesh, in its own frame and with their colours.
    pub fn mesh(&self) -> Arc<Mesh> {
        if let [Visual { geometry, pose, color: None }] = &self.visuals[..]
            && *pose == Isometry3::identity()
        {
            return geometry.mesh();
        }
        let mut whole = Mesh::default();
        for visual in &self.visuals {
            let mut mesh = visual.geometry.mesh().transformed(&visual.pose.to_homogeneous());
            if let Some(color) = visual.color {
                mesh.paint(color);
            }
            whole.append(&mesh);
        }
        Arc::new(whole)
    }
}

impl Shot {
    /// Reads a `.toml` shot, or a glTF scene that carries physics.
    pub fn load(path: &Path) -> Result<Self, Diagnostic> {
        let mut shot = Self::build(&Source::open(path)?, path.parent())?;
        shot.inputs.push(path.into());
        Ok(shot)
    }

    /// A file that `source` lacks is read from `folder`, if there is one. Meshes are prepared once for each
    /// content, so building again from an earlier shot's `source` with edited text is quick.
    pub fn build(source: &Source, folder: Option<&Path>) -> Result<Self, Diagnostic> {
        let shot = read::shot(source, folder, false)?;
        shot.may_simulate().map(|()| shot)
    }

    /// The shot of a store, which is built even if it has a [`Self::refusal`].
    pub fn build_stored(source: &Source) -> Result<Self, Diagnostic> {
        Ok(Self { source: source.clone(), ..read::shot(&source.upgraded(), None, source.is_first_edition)? })
    }

    /// Why no new world of a stored shot may be simulated.
    pub fn refusal(&self) -> Option<&Diagnostic> {
        self.warnings.iter().find(|warning| warning.is_refusal)
    }

    /// The same as an error.
    pub fn may_simulate(&self) -> Result<(), Diagnostic> {
        self.refusal().cloned().map_or(Ok(()), Err)
    }

    /// Reads the goals of a criteria file, which holds `[[want]]`, `[[avoid]]` and `[[key]]` tables and any
    /// cameras that they need. Of a whole shot, only those are read.
    pub fn load_goals(&self, path: &Path) -> Result<Vec<Goal>, Diagnostic> {
        Ok(self.read_goals(path)?.0)
    }

    /// A criteria file and the tracks that it names, which no output may overwrite.
    pub fn inputs_of_goals(&self, path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
        Ok([self.read_goals(path)?.1.paths_on_disk(), vec![path.into()]].concat())
    }

    fn read_goals(&self, path: &Path) -> Result<(Vec<Goal>, Assets), Diagnostic> {
        let (name, text) = (path.display().to_string(), read_text(path)?);
        let mut assets = Assets::new(path.parent(), Default::default());
        Ok((read::criteria(self, Document::new(&name, &text), &mut assets)?, assets))
    }

    /// Goals from text, which messages call `name`. It can name only the tracks that the shot has.
    pub fn parse_goals(&self, name: &str, text: &str) -> Result<Vec<Goal>, Diagnostic> {
        read::criteria(self, Document::new(name, text), &mut Assets::new(None, self.source.files.clone()))
    }

    /// The index of a body, or an error that suggests the nearest name.
    pub fn body(&self, name: &str) -> Result<usize, Diagnostic> {
        let names = Names::new(&self.bodies, &self.groups);
        names.find(name).ok_or_else(|| self.unknown(name, &names))
    }

    /// The bodies of a group, or else the one body, that has this name.
    pub fn bodies_named(&self, name: &str) -> Result<Vec<usize>, Diagnostic> {
        let names = Names::new(&self.bodies, &self.groups);
        names.find_all(name).ok_or_else(|| self.unknown(name, &names))
    }

    /// Those of several bodies and groups, rising and without repeats.
    pub fn all_named(&self, names: &[String]) -> Result<Vec<usize>, Diagnostic> {
        let named: Vec<_> = names.iter().map(|name| self.bodies_named(name)).collect::<Result<_, _>>()?;
        Ok(BTreeSet::from_iter(named.concat()).into_iter().collect())
    }

    /// Whether a new body cannot have this name, which is also its id.
    pub fn is_taken(&self, name: &str) -> bool {
        let mut ids = self.scene.blueprint().bodies.iter().map(|body| body.id.strip_prefix(name));
        self.bodies_named(name).is_ok() || ids.any(|rest| matches!(rest, Some("" | ".1")))
    }

    /// The index of another shot's body: that which has its id, or else its name.
    pub fn counterpart(&self, other: &Self, body: usize) -> Option<usize> {
        let namesake = || self.bodies.iter().position(|it| it.name == other.bodies[body].name);
        other.setup.index_in(&self.setup, body).or_else(namesake)
    }

    fn unknown(&self, name: &str, names: &Names) -> Diagnostic {
        Diagnostic::new(&self.source.name, format!("no body is named {name:?}")).help(names.help(name))
    }

    /// Until it is born, a body is not shown. A birth that rounding has put a hair after a frame counts as on it.
    pub fn is_born(&self, body: usize, time: f64) -> bool {
        self.scene.blueprint().bodies[body].born <= time + 1e-9
    }

    /// If every world would be the same, a message that says so and what to add.
    pub fn nothing_varies(&self) -> Option<Diagnostic> {
        advice::nothing_varies(self)
    }

    /// A warning if, with each body at these poses over time, one is born inside another.
    pub fn born_inside(&self, pose: impl Fn(usize, f64) -> Isometry3<f64>) -> Option<String> {
        advice::born_inside(self, pose)
    }

    pub fn clock(&self) -> Clock {
        Clock { fps: self.fps, start_frame: self.start_frame, speed: self.speed.clone() }
    }

    /// The physical time that the artist means, or an error if it is outside the shot.
    pub fn time(&self, time: Time) -> Result<f64, Diagnostic> {
        let clock = self.clock();
        clock.within(time, self.end_time()).ok_or_else(|| {
            let cause = format!("{time} is outside the shot: times run from {}", clock.extent(self.duration));
            Diagnostic::new(&self.source.name, cause)
        })
    }

    /// Frames run from 0 to this one, which may fall up to half a frame either side of the duration.
    pub fn last_frame(&self) -> usize {
        self.fps.frame_at(self.screen_duration)
    }

    /// How far to simulate, so that both the duration and the last frame are reached.
    pub fn end_time(&self) -> f64 {
        self.duration.max(self.clock().time_of(self.last_frame()))
    }
}
