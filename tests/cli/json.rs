//! With `--json`, a program needs to read no prose.

use serde_json::{Value, json};

use crate::harness::Folder;

const BALL: &str = "duration = 0.25\n[[body]]\nname = 'ball'\nsphere = 1\nvary.velocity = 1\n\
                    [[key]]\nbody = 'ball'\ntime = 0.25\nposition.x = 0.1";

/// The result, which is null if nothing was printed, and the messages.
#[track_caller]
fn run(folder: &Folder, words: &str, status: i32) -> (Value, Vec<Value>) {
    let ran = folder.run(&Vec::from_iter(words.split(' ').chain(["--json"])), status);
    let parse = |text: &str| text.parse::<Value>().unwrap_or_else(|_| panic!("{words}: {ran:?}"));
    let result = if ran.stdout.is_empty() { Value::Null } else { parse(&ran.stdout) };
    (result, ran.stderr.lines().map(parse).collect())
}

#[test]
fn every_command_prints_one_object_and_only_json_messages() {
    let folder = Folder::new();
    folder.write("ball.toml", BALL);
    for (words, field, value) in [
        ("new die", "/name", json!("die")),
        ("simulate ball.toml -o ball.csv", "", json!({})),
        ("sample ball.toml -n 5 -o a.worlds", "/worlds", json!(5)),
        ("extend a.worlds --range 7..9 -o b.worlds", "/tried", json!(2)),
        ("refine a.worlds --world 1 -n 3 -o c.worlds", "/worlds", json!(3)),
        ("merge a.worlds b.worlds -o d.worlds", "/gaps", json!(["5..7"])),
        ("repair a.worlds", "/was_damaged", json!(false)),
        ("find a.worlds", "/matches", json!(5)),
        ("export a.worlds --world 1,3 -o two.glb", "/clips/1/world", json!(3)),
        ("solve ball.toml -o take.worlds", "/ending", json!("solved")),
        ("restart take.worlds --at 2f -o next.toml", "/frame", json!(2)),
        ("inspect take.worlds", "/holds", json!("takes")),
    ] {
        let (result, messages) = run(&folder, words, 0);
        assert_eq!(result.pointer(field), Some(&value), "{words}: {result}");
        assert!(messages.iter().all(|it| it["type"].is_string() && it["text"].is_string()), "{messages:?}");
    }
}

#[test]
fn an_error_has_its_kind_file_place_and_help_as_fields() {
    let folder = Folder::new();
    folder.write("typo.toml", "duration = 1\n[[body]]\nname = 'a'\nsphere = 1\nfricton = 1");
    folder.write("bad.obj", "v 0 0 0\nv 1 x 0");
    let error = |words| run(&folder, words, 2).1.pop().unwrap();

    let typo = error("simulate typo.toml -o a.csv");
    assert_eq!([&typo["type"], &typo["kind"], &typo["file"]], ["error", "shot", "typo.toml"]);
    assert_eq!(typo["place"], json!({ "line": 5, "column": 1 }));
    assert_eq!(typo["help"], "did you mean `friction`?");
    let plain = folder.run(&["simulate", "typo.toml", "-o", "a.csv"], 2).stderr;
    assert_eq!(plain, format!("error: {}\n", typo["text"].as_str().unwrap()));

    let mesh = error("inspect bad.obj");
    assert!(mesh["kind"] == "format" && mesh["place"]["line"] == 2, "{mesh}");
    for (words, kind) in
        [("find none.worlds", "file"), ("inspect none.toml", "file"), ("find --bogus", "request")]
    {
        assert_eq!(error(words)["kind"], kind, "{words}");
    }
}

#[test]
fn warnings_and_progress_are_lines_of_their_own() {
    let folder = Folder::new();
    folder.write("still.toml", "duration = 0.25\n[[body]]\nname = 'ball'\nsphere = 1");
    let (_, messages) = run(&folder, "sample still.toml -n 4 -o a.worlds", 0);
    let last = |kind: &str| messages.iter().rfind(|it| it["type"] == kind).unwrap();
    assert!(last("warning")["file"] == "still.toml" && last("warning")["help"].is_string(), "{messages:?}");
    assert!(last("progress")["task"] == "sampling" && last("progress")["done"] == 4, "{messages:?}");
}
