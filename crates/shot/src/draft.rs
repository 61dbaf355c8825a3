//! A body while it is being put together, from an imported node, a `[[body]]` table, or both.

use std::sync::Arc;

use manyworlds_formats::Binding;
use manyworlds_physics::{self as physics, Keyframe, MassProperties, Part, Role, pose_at};
use nalgebra::{Isometry3, Matrix3, Point3, Vector3};

use crate::document::{Result, TomlText};
use crate::mesh::CutBody;
use crate::preset::PresetChoice;
use crate::scatter::Scatter;
use crate::shape::{DraftShape, ShapeSource};
use crate::{Arrangement, Clock, Diagnostic, ShotBody, VisualShape, cache, limits, trace};

#[derive(Clone)]
pub struct DraftFracture {
    pub body: Arc<CutBody>,
    pub breaks_at: f64,
    /// If its bonds are still to be found, as glue's are: the widest gap that they cross, where the shot gives one.
    pub touching: Option<Option<f64>>,
}

#[derive(Clone)]
pub struct Draft {
    /// Its parts, mass and role are filled in last. Until then, the limit of its release is in screen time.
    pub body: physics::Body,
    pub shown: Vec<DraftShape>,
    /// What collides and has mass, if that is not what is shown.
    pub collider: Option<Vec<DraftShape>>,
    pub weight: Weight,
    pub center_of_mass: Option<Vector3<f64>>,
    /// The inertia that a scene states, and the mass that it goes with if the scene states that too.
    pub inertia: Option<(Matrix3<f64>, Option<f64>)>,
    pub mover: Mover,
    /// Empty, or they rise in screen time.
    pub keyframes: Vec<Keyframe>,
    pub variation: PresetChoice,
    /// If its place is still to be found.
    pub scatter: Option<Arc<Scatter>>,
    /// The pattern that it is a copy in.
    pub arrangement: Option<Arc<Arrangement>>,
    /// The pose for which its joints and springs are written, if that is not its start.
    pub rest: Option<Isometry3<f64>>,
    pub binding: Option<Binding>,
    pub table: Option<usize>,
    /// Where in the text messages about it point.
    pub offset: usize,
    pub objections: Vec<Objection>,
    /// If a layer plays it: how it looks, and a hash of what collides. Its `body` is then finished already.
    pub played: Option<(ShotBody, u64)>,
    /// If it has been cut. The drafts that follow it keep the places of its pieces.
    pub fracture: Option<DraftFracture>,
}

/// Something that a scene asks of a body and that cannot be simulated. The shot is refused for it, unless the
/// body's table says what to do instead.
#[derive(Clone)]
pub struct Objection {
    /// Any of these keys of the table settles it.
    pub keys: &'static [&'static str],
    pub refusal: Diagnostic,
}

#[derive(Clone, Copy)]
pub enum Weight {
    Density(f64),
    Mass(f64),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Mover {
    Nothing,
    Physics,
    /// The release is in screen time.
    Keyframes {
        release: Option<f64>,
    },
}

impl Mover {
    pub fn is_simulated(self) -> bool {
        matches!(self, Self::Physics | Self::Keyframes { release: Some(_) })
    }

    pub fn release(self) -> Option<f64> {
        if let Self::Keyframes { release } = self { release } else { None }
    }
}

/// A finished body.
pub struct Compiled {
    pub body: ShotBody,
    pub physics: physics::Body,
    /// A hash of what collides.
    pub key: u64,
}

impl Draft {
    pub fn new(name: &str, offset: usize) -> Self {
        Self {
            body: physics::Body::new(name, Vec::new(), MassProperties::sphere(1.0)),
            shown: Vec::new(),
            collider: None,
            weight: Weight::Density(1000.0),
            center_of_mass: None,
            inertia: None,
            mover: Mover::Physics,
            keyframes: Vec::new(),
            variation: PresetChoice::default(),
            scatter: None,
            arrangement: None,
            rest: None,
            binding: None,
            table: None,
            offset,
            objections: Vec::new(),
            played: None,
            fracture: None,
        }
    }

    pub fn colliding(&self) -> &[DraftShape] {
        self.collider.as_ref().unwrap_or(&self.shown)
    }

    /// Gives a plain box other sizes, of the same stuff. Returns whether it is one.
    pub fn resize_box(&mut self, new: Vector3<f64>) -> bool {
        let ([DraftShape { form: ShapeSource::Primitive(VisualShape::Box { size }), .. }], None) =
            (&mut self.shown[..], &self.collider)
        else {
            return false;
        };
        let factors = new.component_div(&std::mem::replace(size, new));
        if let Weight::Mass(mass) = &mut self.weight {
            *mass *= factors.product();
        }
        self.body.vary.mass *= factors.product();
        self.center_of_mass = self.center_of_mass.map(|center| center.component_mul(&factors));
        true
    }

    pub fn compile(
        &self,
        document: TomlText,
        clock: &Clock,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Compiled> {
        if let Some((body, key)) = self.played.clone() {
            return Ok(Compiled { body, physics: self.body.clone(), key });
        }
        let (mut body, is_prop) = (self.body.clone(), self.mover.is_simulated());
        let about = |what: &str| document.at(self.offset, format!("body {:?} {what}", self.body.name));
        warnings.extend(self.objections.iter().map(|it| it.refusal.clone()));
        let (mut parts, mut masses, mut shape_keys) = (Vec::new(), Vec::new(), Vec::new());
        let mut stand_ins = Vec::new();
        for piece in self.colliding() {
            if let ShapeSource::Mesh(model, name) = &piece.form
                && !limits::SIZE.contains(&model.extent())
            {
                let (least, most) = limits::SIZE.into_inner();
                let help = format!("sizes go from {least} to {most} m: set `units` or `scale`");
                return Err(about(&format!("is {:.2e} m across in {name}", model.extent())).help(help));
            }
            let (shape, mass) =
                piece.solid(is_prop).ok_or_else(|| about("has a mesh in which no triangle has any area"))?;
            shape_keys.push(match &piece.form {
                ShapeSource::Mesh(model, _) => {
                    let prepared = model.prepared(is_prop);
                    stand_ins.extend(prepared.map(|it| it.stand_in));
                    cache::hash_encoded((prepared.map(|it| it.key), piece.pose))
                }
                ShapeSource::Primitive(geometry) => cache::hash_encoded((geometry, piece.pose)),
            });
            masses.push(mass.placed(&piece.pose));
            parts.push(Part { shape, pose: piece.pose });
        }

        let mass = self.weigh(MassProperties::sum(&masses));
        if mass.is_sound() {
            body.mass = mass;
        } else if is_prop {
            return Err(
                about("is too thin to have inertia about every axis").help("give it a thicker `collider`")
            );
        }
        if is_prop {
            self.report_guesses(document, warnings);
            if body.vary.mass >= mass.mass {
                return Err(about(&format!(
                    "has a `vary.mass` that is not below its mass, {} kg",
                    mass.mass as f32
                )));
            }
        }
        body.role = match self.mover {
            Mover::Nothing => Role::Fixed,
            Mover::Physics => Role::Loose,
            Mover::Keyframes { release } => {
                body.pose = pose_at(&self.keyframes, 0.0);
                body.vary.release = release.map_or(0.0, |time| clock.leeway(time, body.vary.release));
                let keyframes = trace::to_physical(&self.keyframes, clock, release);
                Role::Animated { keyframes, release: release.map(|time| clock.physical(time)) }
            }
        };
        let visuals = self.shown.iter().map(DraftShape::visual).collect();
        Ok(Compiled {
            body: ShotBody {
                name: body.name.clone(),
                visuals,
                stand_ins,
                table: self.table,
                binding: self.binding,
                layer: None,
                paint: None,
                piece: None,
            },
            key: cache::hash(shape_keys),
            physics: physics::Body { parts, ..body },
        })
    }

    /// A centre of mass that is given moves the mass without spreading it, as in other animation tools.
    fn weigh(&self, shape: MassProperties) -> MassProperties {
        let whole = match self.weight {
            Weight::Density(density) => shape.denser(density),
            Weight::Mass(mass) => shape.weighing(mass),
        };
        MassProperties {
            mass: whole.mass,
            center: self.center_of_mass.unwrap_or(whole.center),
            inertia: self
                .inertia
                .map_or(whole.inertia, |(inertia, mass)| inertia * (whole.mass / mass.unwrap_or(whole.mass))),
        }
    }

    /// Each guess is reported once, at the first body that has the mesh.
    fn report_guesses(&self, document: TomlText, warnings: &mut Vec<Diagnostic>) {
        for piece in self.colliding() {
            let ShapeSource::Mesh(model, name) = &piece.form else { continue };
            for guess in model.prepared(true).iter().flat_map(|prepared| &prepared.guesses) {
                let message = format!("{name} {guess}");
                if warnings.iter().all(|warning| warning.message != message) {
                    warnings.push(document.at(self.offset, message));
                }
            }
        }
    }
}

/// Where a body's centre of mass starts, in the world.
pub fn start_center(body: &physics::Body) -> Vector3<f64> {
    (body.pose * Point3::from(body.mass.center)).coords
}

/// Two frames in the world, as frames of a joint's body and of its base.
pub fn own_frames(
    bodies: &[physics::Body],
    body: usize,
    base: Option<usize>,
    [own, other]: [Isometry3<f64>; 2],
) -> [Isometry3<f64>; 2] {
    [bodies[body].pose.inv_mul(&own), base.map_or(other, |base| bodies[base].pose.inv_mul(&other))]
}
