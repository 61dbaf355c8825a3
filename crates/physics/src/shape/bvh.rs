//! A bounding hierarchy over anything that has boxes: parts, triangles, points or fixed bodies.

use std::ops::Range;

use super::Aabb;
use crate::math::Pose;

/// A search of two trees splits the first until the second's box is this many times as large, by the square of
/// its diagonal. Each item of the first then meets few subtrees.
const SPLIT_FIRST: f64 = 9.0;

/// A binary tree with one item in each leaf, split at the median so that its depth is logarithmic.
#[derive(Clone, Debug)]
pub(crate) struct Bvh {
    /// In depth-first order: a node's first child follows it.
    nodes: Vec<BvhNode>,
}

#[derive(Clone, Copy, Debug)]
struct BvhNode {
    bounds: Aabb,
    /// The node that follows this one's whole subtree.
    after: u32,
    item: Option<u32>,
}

impl Bvh {
    pub fn new(boxes: impl IntoIterator<Item = Aabb>) -> Self {
        let mut items: Vec<(Aabb, u32)> = boxes.into_iter().zip(0..).collect();
        let mut tree = Self { nodes: Vec::with_capacity(2 * items.len()) };
        if !items.is_empty() {
            tree.build(&mut items);
        }
        tree
    }

    fn build(&mut self, items: &mut [(Aabb, u32)]) -> Aabb {
        let index = self.nodes.len();
        self.nodes.push(BvhNode { bounds: items[0].0, after: index as u32 + 1, item: Some(items[0].1) });
        if items.len() > 1 {
            let axis = Aabb::of_points(items.iter().map(|item| item.0.center())).half_size().greatest();
            let place = |item: &(Aabb, u32)| item.0.min[axis] + item.0.max[axis];
            let middle = items.len() / 2;
            // The order is total, so the halves are the same whatever the standard library's algorithm.
            items.select_nth_unstable_by(middle, |a, b| place(a).total_cmp(&place(b)).then(a.1.cmp(&b.1)));
            let (low, high) = items.split_at_mut(middle);
            let bounds = self.build(low).union(&self.build(high));
            self.nodes[index] = BvhNode { bounds, after: self.nodes.len() as u32, item: None };
        }
        self.nodes[index].bounds
    }

    pub fn bounds(&self) -> Aabb {
        self.nodes.first().map_or(Aabb::EMPTY, |root| root.bounds)
    }

    /// Visits each item whose box, and every box above it, passes a test.
    #[inline]
    pub fn search(&self, passes: impl Fn(&Aabb) -> bool, visit: impl FnMut(usize)) {
        Subtree { tree: self, nodes: 0..self.nodes.len() }.search(passes, visit);
    }

    /// The same, visiting the items' boxes.
    #[inline]
    pub fn search_boxes(&self, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(&Aabb)) {
        Subtree { tree: self, nodes: 0..self.nodes.len() }.walk(passes, |_, bounds| visit(bounds));
    }

    /// Visits each item whose box overlaps this one.
    #[inline]
    pub fn overlapping(&self, near: &Aabb, visit: impl FnMut(usize)) {
        self.search(|bounds| bounds.overlaps(near), visit);
    }

    /// Visits each item of this tree, placed by `pose` in the other's frame, with each subtree of the other that
    /// it comes within `reach` of. The caller can search that with the item's true shape, which is tighter than
    /// its turned box.
    pub fn search_pairs(&self, pose: &Pose, other: &Self, reach: f64, visit: &mut dyn FnMut(usize, Subtree)) {
        if !self.nodes.is_empty() && !other.nodes.is_empty() {
            let root = self.nodes[0].bounds.placed(pose).grown(reach);
            PairSearch { trees: [self, other], pose, reach, visit }.descend(0, &root, 0);
        }
    }

    fn children(&self, index: usize) -> [usize; 2] {
        [index + 1, self.nodes[index + 1].after as usize]
    }
}

pub(crate) struct Subtree<'a> {
    tree: &'a Bvh,
    nodes: Range<usize>,
}

impl Subtree<'_> {
    /// As [`Bvh::search`].
    #[inline]
    pub fn search(&self, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(usize)) {
        self.walk(passes, |item, _| visit(item));
    }

    #[inline]
    fn walk(&self, passes: impl Fn(&Aabb) -> bool, mut visit: impl FnMut(usize, &Aabb)) {
        let (nodes, mut index) = (&self.tree.nodes[..self.nodes.end], self.nodes.start);
        while let Some(node) = nodes.get(index) {
            if passes(&node.bounds) {
                if let Some(item) = node.item {
                    visit(item as usize, &node.bounds);
                }
                index += 1;
            } else {
                index = node.after as usize;
            }
        }
    }
}

struct PairSearch<'a> {
    trees: [&'a Bvh; 2],
    pose: &'a Pose,
    reach: f64,
    visit: &'a mut dyn FnMut(usize, Subtree),
}

impl PairSearch<'_> {
    /// `placed` is the box of node `i` of the first tree, in the frame of the second.
    fn descend(&mut self, i: usize, placed: &Aabb, j: usize) {
        let [first, second] = self.trees;
        let (a, b) = (&first.nodes[i], &second.nodes[j]);
        if !placed.overlaps(&b.bounds) {
            return;
        }
        if let Some(item) = a.item {
            (self.visit)(item as usize, Subtree { tree: second, nodes: j..b.after as usize });
        } else if b.item.is_some()
            || SPLIT_FIRST * a.bounds.half_size().norm_squared() > b.bounds.half_size().norm_squared()
        {
            for child in first.children(i) {
                self.descend(child, &first.nodes[child].bounds.placed(self.pose).grown(self.reach), j);
            }
        } else {
            for child in second.children(j) {
                self.descend(i, placed, child);
            }
        }
    }
}
