//! Holds `--help` and the manual to the commands and flags that there are.

use std::fs;
use std::path::Path;

use clap::{CommandFactory, Parser};

use super::Arguments;

/// The commands in a text: each line that is indented and starts with the program's name. A remark after two
/// spaces is left out, and so is whatever is for the shell, or a summary of flags with some in brackets.
fn commands(text: &str) -> Vec<Vec<String>> {
    let lines = text.lines().filter(|line| line.starts_with("  ") && !line.contains(" [-"));
    let commands = lines.filter_map(|line| line.trim().split("  ").next()).map(|command| {
        let is_argument = |word: &String| !matches!(word.as_str(), ">" | ">>" | "|" | "&");
        Vec::from_iter(shlex::Shlex::new(command).take_while(is_argument))
    });
    let is_built =
        |words: &Vec<String>| cfg!(feature = "studio") || words.get(1).is_none_or(|it| it != "preview");
    commands.filter(|words| words.first().is_some_and(|it| it == "manyworlds")).filter(is_built).collect()
}

#[track_caller]
fn assert_parses(place: &str, words: &[String]) {
    // Asking for help is an error to clap, but not one for standard error.
    if let Some(error) = Arguments::try_parse_from(words).err().filter(clap::Error::use_stderr) {
        panic!("{place}: {}\n{error}", words.join(" "));
    }
}

#[test]
fn every_command_has_examples_that_parse() {
    let program = Arguments::command();
    program.clone().debug_assert();
    for command in program.get_subcommands().chain([&program]) {
        let (name, help) = (command.get_name(), command.get_after_help().map(ToString::to_string));
        let examples = help.as_deref().and_then(|help| help.split_once("Examples:\n"));
        let examples = commands(examples.unwrap_or_default().1);
        assert!(examples.iter().any(|words| words.iter().take(2).any(|it| it == name)), "{name} has none");
        examples.iter().for_each(|words| assert_parses(name, words));
    }
}

#[test]
fn every_command_in_the_manual_parses_and_every_command_is_listed() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders = ["", "guides", "reference", "internals"].map(|it| root.join("docs").join(it));
    let pages = folders.iter().flat_map(|it| fs::read_dir(it).unwrap()).map(|entry| entry.unwrap().path());
    for page in pages.filter(|page| page.is_file()).chain([root.join("README.md")]) {
        let text = fs::read_to_string(&page).unwrap();
        commands(&text).iter().for_each(|words| assert_parses(&page.to_string_lossy(), words));
    }
    let list = fs::read_to_string(root.join("docs").join("commands.md")).unwrap();
    for command in Arguments::command().get_subcommands() {
        assert!(list.contains(&format!("`{} ", command.get_name())), "commands.md lacks {command}");
    }
}
