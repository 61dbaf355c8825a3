//! A step allocates nothing.

use crate::build::*;
use crate::determinism::everything;

#[test]
fn world_that_is_played_again_allocates_nothing() {
    let (u, mut simulation) = (drawn(1), play(everything(), 0.0).simulation);
    let mut allocations = || {
        simulation.restart();
        allocation_counter::measure(|| simulation.run_until(1.0, &u).unwrap()).count_total
    };
    assert!(allocations() > 0);
    assert_eq!(allocations(), 0);
}
