//! What heaps keep from one step to the next.

use super::bounce::Landing;
use super::contact::{Contact, Point};
use super::freezing::Rest;
use crate::continuous::Holder;
use crate::math::Real;
use crate::reuse::Scratch;

/// A heap keeps room for this many contacts whatever it needs, so that a small world played again allocates nothing.
const KEPT_CONTACTS: usize = 64;

#[derive(Debug)]
pub(super) struct Heap<T> {
    /// The bodies that it moves, in the order that they joined.
    pub bodies: Vec<usize>,
    /// One for each pair of the broad phase between those bodies, or between them and bodies that nothing moves.
    pub contacts: Vec<Contact<T>>,
    /// The hard landings of the last step, which bounce as the next begins.
    pub landings: Vec<Landing<T>>,
    /// When its bodies' motions run out.
    pub end: T,
    /// The steps since it was last split.
    pub age: usize,
}

clone_in_place! { Heap<T>: bodies, contacts, landings, end, age }
impl_default! { Heap<T>: bodies, contacts, landings, age; end: T::zero() }

impl<T> Heap<T> {
    /// Gives back the memory of a heap that was much larger. Many are, for a moment, as a large one forms.
    pub fn trim(&mut self) {
        if self.contacts.capacity() > KEPT_CONTACTS.max(4 * self.contacts.len()) {
            self.contacts.shrink_to(2 * self.contacts.len());
        }
    }
}

/// All the heaps of a world.
#[derive(Debug)]
pub(crate) struct Heaps<T> {
    pub(super) list: Vec<Heap<T>>,
    /// The indices of those that are out of use, and empty.
    pub(super) spare: Vec<usize>,
    /// One for each body.
    pub(super) rests: Vec<Rest>,
    /// For each pair, the memory of the last contact that it had.
    pub(super) spare_points: Scratch<Vec<Vec<Point<T>>>>,
}

clone_in_place! { Heaps<T>: list, spare, rests, spare_points }
impl_default! { Heaps<T>: list, spare, rests, spare_points }

impl<T: Real> Heaps<T> {
    pub fn reset(&mut self) {
        for id in 0..self.list.len() {
            while let Some(mut contact) = self.list[id].contacts.pop() {
                self.recycle(&mut contact);
            }
            self.list[id].bodies.clear();
            self.list[id].landings.clear();
        }
        self.spare.clear();
        self.spare.extend((0..self.list.len()).rev());
    }

    /// When a heap's next step is due.
    pub fn end(&self, id: usize) -> T {
        self.list[id].end
    }

    /// The bodies of each heap.
    pub fn bodies(&self) -> impl Iterator<Item = &[usize]> {
        self.list.iter().map(|heap| &heap.bodies[..]).filter(|bodies| !bodies.is_empty())
    }

    /// For a body that is about to have another shape.
    pub fn forget_landings(&mut self, body: usize) {
        self.list.iter_mut().for_each(|heap| heap.landings.retain(|landing| !landing.bodies.contains(&body)));
    }

    /// The index of an empty heap.
    pub(super) fn create(&mut self) -> usize {
        let id = self.spare.pop().unwrap_or(self.list.len());
        if id == self.list.len() {
            self.list.push(Heap::default());
        }
        self.list[id].age = 0;
        id
    }

    /// Runs work on a contact of a heap that is not being stepped.
    pub(super) fn with_contact(&mut self, holder: Holder, work: impl FnOnce(&mut Self, &mut Contact<T>)) {
        let mut contacts = std::mem::take(&mut self.list[holder.heap()].contacts);
        work(self, &mut contacts[holder.contact()]);
        self.list[holder.heap()].contacts = contacts;
    }

    /// Ends a contact, and keeps its memory.
    pub(super) fn recycle(&mut self, contact: &mut Contact<T>) {
        let Some(pair) = contact.pair.take() else { return };
        let spare = &mut self.spare_points.0;
        if spare.len() <= pair {
            spare.resize_with(pair + 1, Vec::new);
        }
        contact.rows.count = 0;
        contact.points.clear();
        spare[pair] = std::mem::take(&mut contact.points);
    }
}

impl Heaps<f64> {
    /// The same heaps in another scalar, with no derivatives so far.
    pub fn lifted<T: Real>(&self) -> Heaps<T> {
        let lifted = |heap: &Heap<f64>| Heap {
            bodies: heap.bodies.clone(),
            contacts: heap.contacts.iter().map(Contact::lifted).collect(),
            landings: heap.landings.iter().map(Landing::lifted).collect(),
            end: T::constant(heap.end),
            age: heap.age,
        };
        let list = self.list.iter().map(lifted).collect();
        Heaps { list, spare: self.spare.clone(), rests: self.rests.clone(), spare_points: Scratch::default() }
    }
}
