//! The product from outside: its commands, and the example shots.

mod bad_input;
mod browsing;
mod examples;
mod export;
mod harness;
mod interrupt;
mod library;
mod new;
#[cfg(feature = "studio")]
mod preview;
mod solve;
mod studio;
