//! Writing a file leaves the old save or the new one, whatever happens.

use std::path::Path;

use npc_mind::save::{self, SaveErrorKind};

use crate::common::{assert_mentions, child_process, file_from_parent, ms};

fn generation(number: u8) -> String {
    char::from(b'a' + number % 26).to_string().repeat(200_000)
}

fn files_in(folder: &Path) -> usize {
    folder.read_dir().unwrap().count()
}

#[test]
fn a_file_is_replaced_whole_and_nothing_is_left_beside_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.save");
    save::to_file(&path, &generation(0)).unwrap();
    save::to_file(&path, &String::from("short")).unwrap();
    assert_eq!(save::from_file::<String>(&path).unwrap(), "short");
    assert_eq!(files_in(folder.path()), 1);
}

#[test]
fn a_path_that_cannot_be_used_is_named() {
    let folder = tempfile::tempdir().unwrap();
    let absent = folder.path().join("absent").join("game.save");
    for error in
        [save::to_file(&absent, &1).unwrap_err(), save::from_file::<u8>(&absent).unwrap_err()]
    {
        assert_eq!(error.kind(), SaveErrorKind::Io);
        assert_eq!(error.io_error().unwrap().kind(), std::io::ErrorKind::NotFound);
        assert_mentions(error, &["game.save"]);
    }
    assert_mentions(save::to_file(folder.path(), &1).unwrap_err(), &["not a regular file"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_followed_and_permissions_are_kept() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = tempfile::tempdir().unwrap();
    let (target, link) = (folder.path().join("target"), folder.path().join("link"));
    save::to_file(&target, &1_u8).unwrap();
    std::fs::set_permissions(&target, PermissionsExt::from_mode(0o600)).unwrap();
    symlink(&target, &link).unwrap();
    save::to_file(&link, &2_u8).unwrap();
    assert_eq!(save::from_file::<u8>(&target).unwrap(), 2);
    assert_eq!(target.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[cfg(unix)]
#[test]
fn the_first_save_through_links_keeps_them_and_a_circle_is_named() {
    use std::os::unix::fs::symlink;

    let folder = tempfile::tempdir().unwrap();
    let at = |name| folder.path().join(name);
    std::fs::create_dir(at("cloud")).unwrap();
    symlink("cloud/latest", at("quick.save"))
        .and(symlink("real.save", at("cloud/latest")))
        .unwrap();
    save::to_file(at("quick.save"), &1_u8).unwrap();
    assert!(at("quick.save").is_symlink() && at("cloud/latest").is_symlink());
    assert_eq!(save::from_file::<u8>(at("cloud/real.save")).unwrap(), 1);

    symlink("circle", at("circle")).and(symlink("unmounted/a.save", at("away"))).unwrap();
    assert_mentions(save::to_file(at("circle"), &1_u8).unwrap_err(), &["in a circle"]);
    assert!(save::to_file(at("away"), &1_u8).is_err() && at("away").is_symlink());
}

#[test]
fn a_process_killed_while_saving_leaves_a_whole_save() {
    if let Some(path) = file_from_parent() {
        return (0..2000).for_each(|round| save::to_file(&path, &generation(round as u8)).unwrap());
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("game.save");
    for round in 0..20 {
        save::to_file(&path, &String::new()).unwrap();
        let mut child =
            child_process("files::a_process_killed_while_saving_leaves_a_whole_save", &path);
        let mut child = child.stdout(std::process::Stdio::null()).spawn().unwrap();
        // Each look is also a test: a reader must never see half a save.
        while save::from_file::<String>(&path).unwrap().is_empty() {
            assert!(child.try_wait().unwrap().is_none(), "the writer ended without saving");
        }
        std::thread::sleep(ms(round) / 2);
        child.kill().unwrap();
        child.wait().unwrap();
        let saved: String = save::from_file(&path).unwrap();
        assert!((0..26).any(|number| saved == generation(number)));
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_or_is_killed_partway_leaves_the_old_save() {
    if let Some(path) = file_from_parent() {
        return println!("{}", save::to_file(path, &generation(1)).unwrap_err());
    }
    // Past the file size limit the process dies of a signal or, if it ignores that, gets an error.
    for (blocks, survives) in
        [(0, true), (1, true), (150, true), (0, false), (1, false), (150, false)]
    {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("game.save");
        save::to_file(&path, &generation(0)).unwrap();

        let child = child_process(
            "files::a_write_that_fails_or_is_killed_partway_leaves_the_old_save",
            &path,
        );
        let trap = if survives { "trap '' XFSZ;" } else { "" };
        let output =
            crate::common::under_shell(&format!("{trap} ulimit -c 0; ulimit -f {blocks}"), &child);
        assert_eq!(output.status.success(), survives);
        assert_eq!(save::from_file::<String>(&path).unwrap(), generation(0));
        if survives {
            assert_mentions(String::from_utf8_lossy(&output.stdout), &["writing the file failed"]);
            assert_eq!(files_in(folder.path()), 1);
        }
        save::to_file(&path, &generation(2)).unwrap();
    }
}
