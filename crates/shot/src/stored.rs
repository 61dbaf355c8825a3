//! A store's shot as its worlds know it, where today's reader finds other bodies in it, or gives them other roles.

use std::sync::Arc;

use manyworlds_physics::{Blueprint, Body, Role, Scene};

use crate::{BodyGroup, Diagnostic, MotionSignature, NameIndex, Shot, ShotBody, ShotPaint};

impl Shot {
    /// With only these of its bodies, in this order and in these roles. It serves to show, search and export stored
    /// motion, and has a [`Self::refusal`].
    pub fn as_stored(&self, cast: Vec<(usize, Role)>) -> Self {
        let mut places = vec![None; self.bodies.len()];
        cast.iter().enumerate().for_each(|(place, (body, _))| places[*body] = Some(place));
        let bodies = Vec::from_iter(
            cast.iter().map(|(body, _)| ShotBody { layer: None, ..self.bodies[*body].clone() }),
        );
        let written = self.scene.blueprint();
        let recast = |(body, role): (usize, Role)| {
            let body = written.bodies[body].clone();
            Body { role, leader: body.leader.and_then(|it| places[it]), ignores: Vec::new(), ..body }
        };
        let blueprint = Blueprint {
            gravity: written.gravity,
            bodies: cast.into_iter().map(recast).collect(),
            ..Blueprint::default()
        };
        let group = |group: &BodyGroup| {
            let bodies = Vec::from_iter(group.bodies.iter().filter_map(|&it| places[it]));
            (!bodies.is_empty()).then(|| BodyGroup { bodies, ..group.clone() })
        };
        let paint = |paint: &ShotPaint| ShotPaint {
            bodies: paint.bodies.iter().filter_map(|&it| places[it]).collect(),
            ..paint.clone()
        };
        let cause =
            "this version finds other bodies or roles in the store's shot than its worlds were made with";
        let refusal =
            Diagnostic::new(&self.source.name, cause).help("make new worlds from the shot's own file");
        let setup =
            Arc::new(MotionSignature::new(self.duration, &blueprint, &vec![self.motion_key; places.len()]));
        let groups = Vec::from_iter(self.groups.iter().filter_map(group));
        let shot = Self {
            names: Arc::new(NameIndex::new(&bodies, &groups)),
            bodies,
            groups,
            ragdolls: self.ragdolls.iter().filter_map(|it| it.renumbered(&places)).collect(),
            paints: self.paints.iter().map(paint).collect(),
            // Their bodies play from the store, as all others do.
            layers: Vec::new(),
            scene: Arc::new(Scene::new(blueprint)),
            warnings: [vec![refusal.refusal()], self.warnings.clone()].concat(),
            motion_key: setup.motion_key(),
            setup,
            ..self.clone()
        };
        // Goals know bodies by their indices. A shot that has none is no criteria file, and so gives an error.
        Self { goals: shot.parse_goals(&self.source.name, &self.source.text).unwrap_or_default(), ..shot }
    }
}
