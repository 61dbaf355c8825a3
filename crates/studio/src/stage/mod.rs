//! A shot, made ready to draw and to point at.

mod cords;
mod family;
mod marker;
mod plate;
mod shapes;
mod still;
mod textures;
mod traces;
mod uncut;
mod wholes;

use std::sync::Arc;

use manyworlds_formats::{Color, Projection};
use manyworlds_physics::{Role, pose_at};
use manyworlds_shot::{Camera, Shot, Visual, VisualShape};
use nalgebra::{Isometry3, Point3, Vector3};

pub use cords::{add_cords, joint_holds, rope_length};
pub use family::Family;
pub use marker::{Marker, box_edges, outline};
pub use plate::{backdrop, read_plate};
pub use still::still;
pub use traces::{path_count, path_segments, paths, traced};
pub use uncut::Uncut;

use crate::palette::{Palette, tint};
use crate::render::{Drawable, Ground, Picture, Rgba};
use crate::view::{Bounds, Ray, Viewpoint};
use shapes::ShapeMeshes;
use wholes::WholeProp;

/// With more moving bodies than this, their paths are drawn faintly, or they would hide the bodies.
pub const CROWD: usize = 8;

pub struct Stage {
    pub shot: Arc<Shot>,
    /// One for each body.
    pub props: Vec<Prop>,
    pub families: Vec<Family>,
    pub markers: Vec<Marker>,
    /// The box around the bodies at the start, without planes. With no bodies, it is a metre wide.
    pub bounds: Bounds,
    /// A hash of the bodies' colours.
    pub looks: u64,
    wholes: Vec<WholeProp>,
    uncut: Vec<Uncut>,
    leading: Vec<usize>,
    /// The median radius of the bodies that move, in metres.
    usual_radius: f64,
    shapes: ShapeMeshes,
}

/// How one body is drawn, in its own frame.
pub struct Prop {
    solids: Vec<Drawable>,
    /// The same with no colours, textures or marks, to take paint. Empty unless it may have any.
    bare: Vec<Drawable>,
    /// A plane's pose, and its colour if the shot gives one.
    planes: Vec<(Isometry3<f64>, Option<Rgba>)>,
    /// `None` for a plane.
    pub bounds: Option<Bounds>,
    pub start: Isometry3<f64>,
    pub moves: bool,
    /// Whether physics moves it from its birth on.
    pub is_loose: bool,
    /// The earliest that physics takes it over, if it ever does.
    pub released: Option<f64>,
    /// Its place among the stage's families.
    family: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Paint {
    Own,
    Outlined(Rgba),
    Ghost(Rgba),
}

impl Stage {
    /// Meshes that `earlier` has are not made again.
    pub fn new(shot: Arc<Shot>, earlier: Option<&Self>) -> Self {
        let mut shapes = ShapeMeshes::new(&shot, earlier.map(|it| &it.shapes));
        let mut props = Vec::new();
        let families = family::families(&shot);
        let mut family_of = vec![None; shot.bodies.len()];
        for (index, family) in families.iter().enumerate() {
            family.bodies.iter().for_each(|&body| family_of[body] = Some(index));
        }
        let mut takes_paint = Vec::from_iter(shot.bodies.iter().map(|body| body.paint.is_some()));
        shot.paints.iter().flat_map(|paint| &paint.bodies).for_each(|&body| takes_paint[body] = true);
        let mut color = shapes::default_color(None);
        for (index, (body, physical)) in shot.bodies.iter().zip(&shot.scene.blueprint().bodies).enumerate() {
            let start = match &physical.role {
                Role::Animated { keyframes, .. } => pose_at(keyframes, 0.0),
                Role::Fixed | Role::Loose => physical.pose,
            };
            let (moves, family) = (!matches!(physical.role, Role::Fixed), family_of[index]);
            let is_limb = family.is_some_and(|family| families[family].ragdoll.is_some());
            // A figure is of one colour.
            if body.piece.is_some() {
                color = wholes::color(&shot, index);
            } else if physical.leader.is_none() {
                color = shapes::default_color(moves.then_some(physical.id.as_str()));
            }
            let mut prop = Prop {
                solids: Vec::new(),
                bare: Vec::new(),
                planes: Vec::new(),
                bounds: None,
                start,
                moves,
                is_loose: matches!(physical.role, Role::Loose),
                released: shot.scene.release(index),
                family,
            };
            for visual in &body.visuals {
                if matches!(visual.geometry, VisualShape::Plane) {
                    prop.planes.push((visual.pose, visual.color.map(shapes::opaque)));
                    continue;
                }
                let alone = moves && !is_limb && body.visuals.len() == 1;
                let bounds = shapes.add(&mut prop.solids, visual, alone, color, earlier.map(|it| &it.shapes));
                if takes_paint[index] {
                    let plain = Visual { color: Some(color), ..visual.clone() };
                    shapes.add(&mut prop.bare, &plain, false, color, earlier.map(|it| &it.shapes));
                }
                prop.bounds = Some(prop.bounds.map_or(bounds, |all| all.union(bounds)));
            }
            props.push(prop);
        }
        let bounds = Bounds::of(props.iter().flat_map(|prop| prop.corners(&prop.start)))
            .unwrap_or(Bounds::around(Point3::new(0.0, 0.25, 0.0), Vector3::new(0.5, 0.25, 0.5)));
        // A body's paint follows from its camera, its time and its picture, so any edit may change it.
        let pictures = Vec::from_iter(shot.paints.iter().map(|paint| Arc::as_ptr(&paint.picture).addr()));
        let paints = (shot.is_painted().then_some(&shot.source.text), pictures);
        let looks = eframe::egui::util::hash((props.iter().map(Prop::color).collect::<Vec<_>>(), paints));
        let moving = (0..props.len()).filter(|&body| props[body].moves);
        let leads = |&body: &usize| {
            props[body].released.is_some() && shot.scene.blueprint().bodies[body].leader.is_none()
        };
        let has_leaders = moving.clone().any(|body| leads(&body));
        let leading = moving.filter(|body| !has_leaders || leads(body)).collect();
        let mut radii =
            Vec::from_iter(props.iter().filter(|it| it.moves).filter_map(|it| Some(it.bounds?.radius())));
        radii.sort_by(f64::total_cmp);
        let usual_radius = radii.get(radii.len() / 2).copied().unwrap_or(bounds.radius());
        let wholes = wholes::props(&shot, &mut shapes, earlier.map(|it| &it.shapes));
        Self {
            markers: marker::markers(&shot, &bounds),
            uncut: uncut::all(&shot, &props, &wholes),
            wholes,
            shot,
            props,
            families,
            bounds,
            looks,
            leading,
            usual_radius,
            shapes,
        }
    }

    pub fn moving(&self) -> impl Iterator<Item = usize> {
        (0..self.props.len()).filter(|&body| self.props[body].moves)
    }

    /// The bodies whose paths tell worlds apart: those that physics moves, with one for each figure.
    pub fn leading(&self) -> &[usize] {
        &self.leading
    }

    /// These bodies, and the rest of each figure that one of them leads.
    pub fn with_limbs(&self, bodies: &[usize]) -> Vec<usize> {
        let mut all = Vec::with_capacity(bodies.len());
        for &body in bodies {
            match self.family(body) {
                Some(family) if family.ragdoll.is_some() && family.bodies[0] == body => {
                    all.extend(&family.bodies)
                }
                _ => all.push(body),
            }
        }
        all
    }

    pub fn family(&self, body: usize) -> Option<&Family> {
        self.props[body].family.map(|family| &self.families[family])
    }

    /// Whether a body, or the whole that it was cut from, shows its file's colours and textures.
    pub fn has_own_colors(&self, body: usize) -> bool {
        self.shot.bodies[body].uncut().visuals.first().and_then(shapes::own_look).is_some()
    }

    pub fn body_named(&self, name: &str) -> Option<usize> {
        self.shot.names.body(name)
    }

    /// Every body that is born, at the pose that `place` gives it, on the ground. `coats` is the world's paint, and may be empty.
    pub fn picture(
        &self,
        view: Viewpoint,
        palette: &Palette,
        coats: &[Option<Color>],
        is_born: impl Fn(usize) -> bool,
        place: impl Fn(usize) -> (Isometry3<f64>, Paint),
    ) -> Picture {
        let sky = palette.sky.map(|color| tint(color, 1.0));
        let mut picture = Picture {
            view,
            sky,
            backdrop: None,
            has_grid: true,
            lit: self.bounds,
            penumbra: 0.5 * self.usual_radius,
            grounds: vec![],
            solids: Vec::with_capacity(self.props.len()),
            lines: vec![],
        };
        let mut is_covered = vec![false; if self.wholes.is_empty() { 0 } else { self.props.len() }];
        for whole in self.wholes.iter().filter(|whole| is_born(whole.pieces.start)) {
            if let Some((pose, paint)) = whole.place(coats, &place) {
                picture.solids.extend(whole.solids.iter().map(|solid| drawn(solid.clone(), &pose, paint)));
                is_covered[whole.pieces.clone()].fill(true);
            }
        }
        for (body, prop) in self.props.iter().enumerate().filter(|it| is_born(it.0)) {
            let (pose, paint) = place(body);
            match coats.get(body).copied().flatten().filter(|_| !prop.bare.is_empty()) {
                _ if is_covered.get(body) == Some(&true) => {}
                Some(coat) => {
                    let coated = |solid| Drawable { color: shapes::opaque(coat), ..Drawable::clone(solid) };
                    picture.solids.extend(prop.bare.iter().map(|solid| drawn(coated(solid), &pose, paint)));
                }
                None => self.add(&mut picture, body, &pose, paint),
            }
            if let Some(own) = prop.bounds.filter(|_| prop.moves) {
                picture.lit =
                    picture.lit.union(Bounds::around(pose * own.centre(), Vector3::repeat(own.radius())));
            }
            for (plane, color) in &prop.planes {
                let pose = pose * plane;
                // From underneath, a solid floor would hide the whole shot.
                let is_above = pose.inverse_transform_point(&view.eye()).y > 0.0;
                let color = if is_above { color.unwrap_or(tint(palette.ground, 1.0)) } else { [0; 4] };
                picture.grounds.push(Ground { pose, color });
            }
        }
        if picture.grounds.is_empty() {
            picture.grounds.push(Ground { pose: Isometry3::identity(), color: [0; 4] });
        }
        picture
    }

    pub fn add(&self, picture: &mut Picture, body: usize, pose: &Isometry3<f64>, paint: Paint) {
        self.props[body].add_to(picture, pose, paint);
    }

    /// What one of the shot's cameras sees, focused on the stage.
    pub fn view_through(&self, camera: &Camera, time: f64) -> Viewpoint {
        let pose = camera.pose(time);
        let distance =
            (self.bounds.centre().coords - pose.translation.vector).norm().max(self.bounds.radius());
        let (field_of_view, orthographic) = match camera.projection(time) {
            Projection::Perspective { fov } => (fov, false),
            Projection::Orthographic { height } => (2.0 * (height / 2.0).atan2(distance), true),
        };
        Viewpoint { pose, distance, field_of_view, orthographic }
    }
}

fn drawn(solid: Drawable, pose: &Isometry3<f64>, paint: Paint) -> Drawable {
    let placed = Drawable { pose: pose * solid.pose, ..solid };
    match paint {
        Paint::Own => placed,
        Paint::Outlined(color) => Drawable { outline: Some(color), ..placed },
        Paint::Ghost(color) => Drawable { color, ..placed },
    }
}

impl Prop {
    pub fn add_to(&self, picture: &mut Picture, pose: &Isometry3<f64>, paint: Paint) {
        picture.solids.extend(self.solids.iter().map(|solid| drawn(solid.clone(), pose, paint)));
    }

    /// The corners of its box, in the world. A plane has none.
    pub fn corners(&self, pose: &Isometry3<f64>) -> impl Iterator<Item = Point3<f64>> + use<> {
        let pose = *pose;
        self.bounds.into_iter().flat_map(|bounds| bounds.corners()).map(move |corner| pose * corner)
    }

    pub fn color(&self) -> Rgba {
        let plane = self.planes.first().and_then(|plane| plane.1);
        self.solids.first().map(|solid| solid.color).or(plane).unwrap_or(tint(Palette::DARK.ground, 1.0))
    }

    pub fn triangles(&self) -> usize {
        self.solids.iter().map(|solid| solid.mesh.vertices.len() / 3).sum()
    }

    pub fn is_die(&self) -> bool {
        self.solids.iter().any(|solid| solid.shading == crate::render::Shading::Die)
    }

    /// How far along a ray its box begins, once that is grown by `slack` metres.
    pub fn near(&self, pose: &Isometry3<f64>, ray: &Ray, slack: f64) -> Option<f64> {
        // Nearly all of a crowd are ruled out by their spheres, before anything is turned.
        let (bounds, offset) = (self.bounds?, pose.translation.vector - ray.origin.coords);
        let reach = bounds.min.coords.abs().sup(&bounds.max.coords.abs()).add_scalar(slack);
        if offset.cross(&ray.direction).norm_squared() > reach.norm_squared() {
            return None;
        }
        let origin = pose.inverse_transform_point(&ray.origin);
        let direction = pose.inverse_transform_vector(&ray.direction);
        let low = (bounds.min - origin).add_scalar(-slack).component_div(&direction);
        let high = (bounds.max - origin).add_scalar(slack).component_div(&direction);
        let (enters, leaves) = (low.inf(&high).max().max(0.0), low.sup(&high).min());
        (enters <= leaves).then_some(enters)
    }

    /// How far along a ray its surface is.
    pub fn hit(&self, pose: &Isometry3<f64>, ray: &Ray) -> Option<f64> {
        let planes = self.planes.iter().filter_map(|(plane, _)| {
            let plane = pose * plane;
            Some((ray.on_plane(&(plane * Point3::origin()), &(plane * Vector3::y()))? - ray.origin).norm())
        });
        let solids = if self.near(pose, ray, 1e-6).is_some() { &self.solids[..] } else { &[] };
        planes
            .chain(solids.iter().filter_map(|solid| Some(shapes::hit(solid, pose, ray)?.0)))
            .reduce(f64::min)
    }

    /// The way that its surface faces where a ray strikes it, in its own frame.
    pub fn side(&self, pose: &Isometry3<f64>, ray: &Ray) -> Option<Vector3<f64>> {
        let hits = self.solids.iter().filter_map(|solid| shapes::hit(solid, pose, ray));
        hits.min_by(|a, b| a.0.total_cmp(&b.0))?.1.try_normalize(0.0)
    }
}
