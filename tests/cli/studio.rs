//! The `studio` command, where there is no window to open.

use crate::harness::Folder;

#[test]
#[cfg(target_os = "linux")]
fn with_no_display_it_says_so_and_names_the_commands_that_need_none() {
    for arguments in [&[][..], &["studio"]] {
        let folder = Folder::new();
        let mut command = folder.command(arguments);
        let output = command
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .env_remove("WAYLAND_SOCKET")
            .output()
            .unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(
            output.status.code() == Some(2)
                && ["display", "sample", "solve"].iter().all(|it| message.contains(it)),
            "{message}"
        );
    }
}

#[test]
#[cfg(feature = "studio")]
fn a_bad_shot_is_refused_before_a_window_opens() {
    let folder = Folder::new();
    folder.write("shot.toml", "duraton = 3\n");
    assert!(folder.run(&["studio", "shot.toml"], 2).stderr.contains("did you mean `duration`"));
}
