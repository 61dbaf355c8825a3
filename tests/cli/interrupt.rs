#![cfg(unix)]

use std::process::{Command, Stdio};
use std::time::Duration;

use crate::harness::{Folder, example};

#[test]
fn a_signal_that_arrives_twice_at_once_ends_sampling_with_what_it_has() {
    let folder = Folder::new();
    let mut command = folder.command(&["sample", &example("dice"), "-n", "100000000", "-o", "dice.worlds"]);
    let mut sampling = command.stderr(Stdio::piped()).spawn().unwrap();
    // The store is made after the handler is set.
    while !folder.path("dice.worlds").exists() && sampling.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    let twice = format!("kill -INT {0}; kill -INT {0}", sampling.id());
    Command::new("sh").args(["-c", &twice]).status().unwrap();
    let said = String::from_utf8(sampling.wait_with_output().unwrap().stderr).unwrap();
    assert!(said.contains("dice.worlds holds"), "{said}");
    assert!(!folder.run(&["inspect", "dice.worlds"], 0).stderr.contains("damaged"));
}
