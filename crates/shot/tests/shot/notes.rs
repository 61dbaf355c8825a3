//! Warnings, as a window shows them.

use manyworlds_shot::{ArtistNote, Shot, Source};

fn notes(text: &str) -> Vec<ArtistNote> {
    let shot = Shot::build(&Source::new("test.toml", text), None).unwrap();
    shot.warnings.into_iter().map(|warning| *warning.note).collect()
}

#[test]
fn a_warning_is_about_its_own_table_however_the_tables_are_written() {
    let headed =
        "duration = 1\n[[body]]\nname = 'ball'\nsphere = 0.1\n[[joint]]\nkind = 'ball'\nanchor = [1, 0, 0]\nbodies = ['post']
        [[body]]\nname = 'post'\nsphere = 0.1\nposition = [1, 0, 0]\nfixed = true\nvelocity = [1, 0, 0]";
    let inline = "duration = 1\njoint = [{ kind = 'ball', anchor = [1, 0, 0], bodies = ['post'] }]\nbody = [{ name = 'ball', sphere = 0.1 },
        { name = 'post', sphere = 0.1, position = [1, 0, 0], fixed = true, velocity = [1, 0, 0] }]";
    for text in [headed, inline] {
        let [body, joint] = &notes(text)[..] else { panic!("{:?}", notes(text)) };
        assert_eq!((body.table, &body.bodies[..]), (Some(("body", 1)), &["post".to_owned()][..]));
        assert_eq!(body.cause, "Velocity cannot move it: the body is fixed");
        assert_eq!((joint.table, joint.bodies.len()), (Some(("joint", 0)), 0));
        assert_eq!(joint.cause, "It has no effect: physics moves none of its bodies");
    }
}

#[test]
fn no_note_speaks_of_the_files_keys_or_syntax() {
    let notes = notes(
        "duration = 1
        body = [{ name = 'a', sphere = 0.1 }, { name = 'b', sphere = 0.1, position = [0.15, 0, 0] },
                { name = 'late', sphere = 0.1, position = [5, 0, 0], born = 24 },
                { name = 'keyed', sphere = 0.1, spin = [0, 9, 0], animation = [{ time = 0, position = [9, 0, 0] }] }]
        want = [{ body = 'a', resting = true, angle = 5 }]",
    );
    let words = Vec::from_iter(notes.iter().flat_map(|note| note.advice.iter().chain([&note.cause])));
    assert!(notes.len() == 4 && words.iter().all(|it| !it.contains(['`', '"', '=', '['])), "{words:#?}");
    assert!(notes.iter().any(|note| note.bodies == ["b"] && note.cause == "It starts 50.00 mm inside “a”"));
}
