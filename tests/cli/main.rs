//! The product from outside: its commands, and the example shots.

mod bad_input;
mod browsing;
mod examples;
mod export;
mod farm;
mod files;
mod harness;
mod install;
mod interrupt;
mod jobs;
mod json;
mod layers;
mod library;
mod new;
mod paint;
mod pose;
#[cfg(feature = "studio")]
mod preview;
mod ragdoll;
mod restart;
mod solve;
mod studio;
mod tracks;
