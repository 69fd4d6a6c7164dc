//! Objects that wait for assets, and the loader of files.

use npc_mind::scene::{Blueprint, FileLoader, Loader, Object, ObjectContext, Scene, SceneGame};
use npc_mind::{register_object, save};
use serde::{Deserialize, Serialize};

use crate::common::{assert_mentions, ms};
use crate::props::*;

#[test]
fn an_object_and_its_branch_are_dormant_until_all_of_its_assets_have_loaded() {
    let door = Prop::new("b").needing("x").needing("y").needing("x").named().with_child(prop("c"));
    let mut set = Set::playing([prop("a").with_child(door)]);
    set.diary.assets.insert("x".into(), true);
    assert_eq!(set.update(900), "a.run(900)");
    set.diary.assets.insert("y".into(), true);
    assert_eq!(set.update(1), "b.begin c.begin c.begun b.begun a.begun a.run(1) b.run(1) c.run(1)");
}

#[test]
fn a_failed_load_names_the_object_and_the_asset_once_and_can_be_tried_again() {
    let mut set = Set::of([Prop::new("door").needing("creak.ogg").named()]);
    set.diary.assets.insert("creak.ogg".into(), false);
    let failed = set.scene.update(&mut set.diary, ms(1)).failed;
    assert_mentions(&failed[0], &["`creak.ogg`", "`door`", "it is torn"]);

    set.diary.assets.insert("creak.ogg".into(), true);
    let report = set.scene.update(&mut set.diary, ms(1));
    assert_eq!((failed.len(), report.failed.len(), report.updates), (1, 0, 0));
    set.scene.retry_assets("door").unwrap();
    assert_eq!(set.scene.update(&mut set.diary, ms(1)).updates, 1);
}

#[test]
fn a_preloaded_batch_shows_its_progress() {
    let blueprint = Prop::new("a")
        .needing("x")
        .named()
        .with_child(Prop::new("b").needing("y").needing("z").named());
    let mut set = Set::default();
    set.scene.preload(blueprint.assets());
    let seen = [("x", true), ("y", false), ("z", true)].map(|(asset, loads)| {
        set.diary.assets.insert(asset.into(), loads);
        let (failed, progress) = (set.scene.settle(&mut set.diary).failed, set.scene.progress());
        (progress.loaded, progress.total, progress.is_done(), failed.len())
    });
    assert_eq!(seen, [(1, 3, false, 0), (1, 3, false, 1), (2, 3, true, 0)]);
}

#[test]
fn after_a_restore_an_object_waits_for_its_assets_again_without_beginning_again() {
    let mut set = Set::of([Prop::new("a").needing("x").named()]);
    set.diary.assets.insert("x".into(), true);
    set.update(1);
    set.diary.assets.clear();
    assert_eq!((set.update(5), set.scene.progress().is_done()), (String::new(), false));
    set.diary.assets.insert("x".into(), true);
    assert_eq!(set.update(1), "a.run(6)");
}

struct Library;

impl SceneGame for Library {
    type World<'a> = FileLoader;

    fn loader(files: &mut FileLoader) -> Option<&mut dyn Loader> {
        Some(files)
    }
}

#[derive(Clone, Serialize, Deserialize)]
struct Book(String, Vec<u8>);
register_object!(Library, Book);

impl Object<Library> for Book {
    fn assets(&self) -> Vec<String> {
        vec![self.0.clone()]
    }

    fn update(&mut self, cx: &mut ObjectContext<Library>) {
        self.1.extend(cx.world.get(&self.0).unwrap());
    }
}

#[test]
fn files_load_in_the_background_and_again_after_a_restore() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.txt"), "once").unwrap();
    let mut scene = Scene::new();
    for (name, path) in [("good", "a.txt"), ("absent", "b.txt"), ("sly", "../a.txt")] {
        scene.spawn(Blueprint::new(Book(path.into(), Vec::new())).with_name(name)).unwrap();
    }
    for _ in 0..2 {
        let mut files = FileLoader::new(folder.path()).unwrap();
        let mut failed = scene.settle(&mut files).failed;
        while !scene.progress().is_done() {
            std::thread::yield_now();
            failed.extend(scene.settle(&mut files).failed);
        }
        failed.sort_by_key(|error| error.object.clone());
        assert_mentions(&failed[0], &["`absent`", "b.txt"]);
        assert_mentions(&failed[1], &["`sly`", "leads out of"]);

        scene.update(&mut files, ms(1));
        assert_eq!(
            (files.take("a.txt"), files.load("a.txt").is_pending()),
            (Some(b"once".into()), true)
        );
        scene = save::from_bytes(&save::to_bytes(&scene).unwrap()).unwrap();
    }
    assert_eq!(scene.get::<Book>("good").unwrap().1, b"onceonce");
}

#[test]
fn after_a_restore_no_hook_runs_until_the_assets_are_back() {
    let mut set = Set::of([Prop::new("a").needing("x").named()]);
    set.diary.assets.insert("x".into(), true);
    set.settle();
    set.scene.pause("a").unwrap();
    set.diary.assets.clear();
    assert_eq!(set.settle(), "");
    set.diary.assets.insert("x".into(), true);
    assert_eq!(set.settle(), "a.pause");
}

#[test]
fn an_object_that_no_longer_needs_its_asset_begins_after_a_restore() {
    let mut set = Set::playing([Prop::new("a").needing("x").named().with_child(prop("b"))]);
    set.scene.get_mut::<Prop>("a").unwrap().needs.clear();
    assert_eq!(set.settle(), "a.begin b.begin b.begun a.begun");
}
