//! Which bodies go together.

use manyworlds_physics::Scene;

/// Sets of bodies that have been joined, each known by its lowest: a union-find.
pub struct Linked(Vec<usize>);

impl Linked {
    pub fn new(scene: &Scene) -> Self {
        Self(Vec::from_iter(0..scene.blueprint().bodies.len()))
    }

    /// It halves the way there for the next time.
    pub fn lowest(&mut self, mut body: usize) -> usize {
        while self.0[body] != body {
            self.0[body] = self.0[self.0[body]];
            body = self.0[body];
        }
        body
    }

    /// Says whether they were apart.
    pub fn join(&mut self, pair: [usize; 2]) -> bool {
        let [a, b] = pair.map(|body| self.lowest(body));
        self.0[a.max(b)] = a.min(b);
        a != b
    }
}
