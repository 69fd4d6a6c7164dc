//! The village's systems, and the jobs of one minute.

use std::path::Path;
use std::time::Duration;

use npc_mind::crowd::Agent;
use npc_mind::data::{Definitions, Level};
use npc_mind::scene::{Object, ObjectContext, SceneGame};
use npc_mind::schedule::{
    Args, Entities, FRAME_BEGIN, FRAME_END, GAMEPLAY, Handle, Job, JobContext,
};
use npc_mind::{Crowd, Scene, Schedule, Triggers, register_object};
use serde::{Deserialize, Serialize};

use crate::Fallible;
use crate::villager::{Body, EVERYONE, Living, News, Village};

pub const MINUTE: Duration = Duration::from_secs(60);

pub type Villagers = Crowd<Village, Body>;

/// What has happened since it was last printed.
#[derive(Default)]
pub struct Story(pub Vec<String>);

#[derive(Serialize, Deserialize)]
pub struct Loaf {
    kind: String,
}

#[derive(Serialize, Deserialize)]
pub struct Shop {
    loaves: Entities<Loaf>,
    shelf: Vec<Handle<Loaf>>,
}

impl Shop {
    fn serve(&mut self, villagers: &mut Villagers) {
        for (.., body) in
            villagers.iter_mut().filter(|(.., it)| it.is_at_counter && it.loaf.is_none())
        {
            body.loaf = self.shelf.pop();
            let loaf = body.loaf.as_ref().and_then(|handle| self.loaves.get(handle));
            body.doings.extend(loaf.map(|loaf| format!("buys {} bread", loaf.kind)));
        }
    }
}

impl SceneGame for Village {
    type World<'a> = Shop;
}

/// Bakes a loaf in each of its intervals, unless the shelf is full.
#[derive(Clone, Serialize, Deserialize)]
struct Oven(String);
register_object!(Village, Oven);

impl Object<Village> for Oven {
    fn update(&mut self, cx: &mut ObjectContext<Village>) {
        if cx.world.shelf.len() < 2 {
            cx.world.shelf.push(cx.world.loaves.insert(Loaf { kind: self.0.clone() }));
        }
    }
}

pub fn build() -> Fallible<Schedule> {
    let kinds = kinds()?;
    let mut villagers = Villagers::new();
    for (kind, seed) in ["smith", "farmer", "weaver"].into_iter().zip(0..) {
        let body = Body { name: format!("The {kind}"), ..Body::default() };
        villagers.insert(Agent::new(kinds.mind(kind, seed)?, body).with_group(EVERYONE));
    }
    let (mut scene, mut triggers) = (Scene::new(), Triggers::new());
    let level = Level::<Village, News>::from_text("level.toml", include_str!("level.toml"))?;
    level.populate(&mut scene, &mut triggers)?;

    let mut schedule = Schedule::with_usual_stages();
    schedule.add_saved_system("villagers", villagers)?;
    schedule.add_saved_system("scene", scene)?;
    schedule.add_saved_system("triggers", triggers)?;
    schedule
        .add_saved_system("shop", Shop { loaves: Entities::new("loaves"), shelf: Vec::new() })?;
    schedule.add_entities(|shop: &mut Shop| &mut shop.loaves)?;
    schedule.add_system(kinds)?;
    schedule.add_system(Story::default())?;

    schedule.add_job(Job::recurring("script", FRAME_BEGIN, run_script))?;
    schedule.add_job(Job::one_time("spread news", GAMEPLAY, spread_news))?;
    schedule.add_job(Job::recurring("bake", GAMEPLAY, bake))?;
    schedule.add_job(Job::recurring("live", GAMEPLAY, live))?;
    schedule.add_job(Job::recurring("serve", FRAME_END, Shop::serve).every(MINUTE * 7))?;
    schedule.add_job(Job::recurring("gossip", FRAME_END, gossip))?;
    schedule.add_event("news", ["spread news"])?;
    Ok(schedule)
}

fn kinds() -> Fallible<Definitions<Village>> {
    Ok(Definitions::from_text("villagers.toml", include_str!("villagers.toml"))?)
}

/// With these an editor completes the village's own names.
pub fn write_schemas(folder: &Path) -> Fallible {
    std::fs::write(folder.join("villagers.schema.json"), kinds()?.schema()?)?;
    Ok(std::fs::write(folder.join("level.schema.json"), Level::<Village, News>::schema()?)?)
}

fn run_script(triggers: &mut Triggers<News>, cx: &mut JobContext) -> Fallible {
    let mut fired = Vec::new();
    triggers.update(cx.dt(), |news, _| fired.push(news.clone()));
    Ok(fired.into_iter().try_for_each(|news| cx.raise("news", news))?)
}

/// Only the first villager smells the smoke, and the bakery stands idle until the fire is out.
fn spread_news(
    Args(news): Args<News>,
    villagers: &mut Villagers,
    scene: &mut Scene<Village>,
) -> Fallible {
    if let News::Smoke = news {
        let (first, ..) = villagers.iter().next().ok_or("the village is empty")?;
        villagers.send(first, News::Smoke);
        Ok(scene.pause("bakery")?)
    } else {
        villagers.send(EVERYONE, news.clone());
        Ok(scene.resume("bakery")?)
    }
}

fn bake(scene: &mut Scene<Village>, shop: &mut Shop, cx: &JobContext) {
    scene.update(shop, cx.dt());
}

fn live(villagers: &mut Villagers, kinds: &Definitions<Village>, cx: &JobContext) {
    let hour = cx.now().as_secs() / 3600 % 24;
    villagers.iter_mut().for_each(|(.., body)| body.hunger += 1);
    villagers.update_parallel(cx.dt(), |thinker, body, _| {
        thinker.think(&mut Living { body, kinds, hour })
    });
}

fn gossip(villagers: &mut Villagers, story: &mut Story) {
    for (.., Body { name, doings, .. }) in villagers.iter_mut() {
        story.0.extend(doings.drain(..).map(|doing| format!("{name} {doing}")));
    }
}
