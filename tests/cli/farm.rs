//! Splitting a run among machines: `--empty`, `extend` and `merge`.

use std::fs;

use serde_json::{Value, json};

use crate::harness::{Folder, Ran};

fn run(folder: &Folder, words: &str, status: i32) -> Ran {
    folder.run(&Vec::from_iter(words.split(' ')), status)
}

fn ask(folder: &Folder, words: &str, status: i32) -> Value {
    serde_json::from_str(&run(folder, &format!("{words} --json"), status).stdout).unwrap()
}

#[test]
fn a_machine_that_has_only_an_empty_store_makes_its_worlds_and_solves_its_shot() {
    let (home, away) = (Folder::new(), Folder::new());
    let shot = "duration = 0.3\n[[body]]\nname = 'rock'\nmesh = 'rock.obj'\nvary.velocity = 1\n\
                [[want]]\nbody = 'rock'\nat = 'end'\ninside = { min = [0, -9, -9], max = [9, 9, 9] }";
    home.write("rock.toml", shot);
    home.write("rock.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n");
    run(&home, "sample rock.toml --seed 7 --only-matches --empty -o job.worlds", 0);
    run(&home, "sample rock.toml --seed 7 --only-matches -n 40 -o whole.worlds", 0);

    fs::copy(home.path("job.worlds"), away.path("job.worlds")).unwrap();
    run(&away, "extend job.worlds --range 20..40 -o part.worlds", 0);
    run(&away, "extend part.worlds -n 40", 0);
    assert_eq!(ask(&away, "inspect job.worlds", 0)["worlds"], 0);
    let (there, here) =
        (ask(&away, "find part.worlds --rank height", 0), ask(&home, "find whole.worlds --rank height", 0));
    assert!(there == here && (5..35).contains(&here["total"].as_u64().unwrap()), "{there} {here}");

    run(&away, "solve job.worlds -o take.csv", 0);
    run(&home, "solve rock.toml -o take.csv", 0);
    assert_eq!(away.read("take.csv"), home.read("take.csv"));
    run(&away, "solve job.worlds -o job.worlds", 2);
}

#[test]
fn a_folder_of_parts_merges_and_a_missing_last_part_is_an_error_if_the_count_is_given() {
    let folder = Folder::new();
    run(&folder, "new die", 0);
    fs::create_dir(folder.path("parts")).unwrap();
    assert!(run(&folder, "merge parts -o all.worlds", 2).stderr.contains("no .worlds files"));
    folder.write("parts/log.txt", "");
    run(&folder, "sample die.toml --range 0..10 -o parts/a.worlds", 0);
    run(&folder, "sample die.toml --range 5..20 -o parts/b.WORLDS", 0);
    assert_eq!(ask(&folder, "merge parts -o all.worlds", 0)["gaps"], json!([]));
    assert_eq!(ask(&folder, "merge parts -n 30 -o all.worlds", 2)["gaps"], json!(["20..30"]));

    run(&folder, "sample die.toml --range 20..30 -o last.worlds", 0);
    let merged = ask(&folder, "merge last.worlds --append -n 30 -o all.worlds", 0);
    assert_eq!(merged, json!({ "worlds": 30, "ranges": ["0..30"], "gaps": [], "damaged": false }));
}
