//! Particle emitters behind handles, on a schedule.
//!
//! `cargo run --example particles`

use std::error::Error;
use std::time::Duration;

use npc_mind::schedule::{
    Args, Entities, FRAME_BEGIN, GAMEPLAY, Handle, Job, JobContext, RENDER, Schedule,
};
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
struct Emitter {
    x: i32,
}

/// A system lays its data out as it likes: here, emitters in a store and sparks in a plain list.
#[derive(Serialize, Deserialize)]
struct Particles {
    emitters: Entities<Emitter>,
    sparks: Vec<(i32, u8)>,
}

impl Particles {
    fn emit(&mut self) {
        self.sparks.extend(self.emitters.iter().map(|(_, emitter)| (emitter.x, 0)));
    }

    fn drift(&mut self, wind: &Wind) {
        self.sparks.iter_mut().for_each(|(x, age)| (*x, *age) = (*x + wind.0, *age + 1));
        self.sparks.retain(|&(_, age)| age < 10);
    }
}

struct Wind(i32);

/// Each torch keeps its emitter alive until the moment when it burns out.
#[derive(Default, Serialize, Deserialize)]
struct Torches(Vec<(Handle<Emitter>, Duration)>);

impl Torches {
    fn light(&mut self, particles: &mut Particles, Args(&x): Args<i32>, cx: &JobContext) {
        self.0.push((particles.emitters.insert(Emitter { x }), cx.now() + Duration::from_secs(1)));
    }

    fn burn_out(&mut self, cx: &JobContext) {
        self.0.retain(|&(_, until)| until > cx.now());
    }
}

fn build() -> Result<Schedule, Box<dyn Error>> {
    let mut schedule = Schedule::with_usual_stages();
    let particles = Particles { emitters: Entities::new("emitters"), sparks: Vec::new() };
    schedule.add_saved_system("particles", particles)?;
    schedule.add_saved_system("torches", Torches::default())?;
    schedule.add_system(Wind(2))?;
    schedule.add_entities(|particles: &mut Particles| &mut particles.emitters)?;

    let rate = Duration::from_millis(40);
    schedule.add_job(Job::one_time("light", FRAME_BEGIN, Torches::light))?;
    schedule.add_job(Job::recurring("drift", FRAME_BEGIN, Particles::drift).until(RENDER))?;
    schedule.add_job(Job::recurring("burn out", GAMEPLAY, Torches::burn_out).every_frames(5))?;
    schedule.add_job(Job::recurring("emit", RENDER, Particles::emit).every(rate).catching_up(4))?;
    Ok(schedule)
}

/// Plays for a while, and counts the emitters.
fn play(schedule: &mut Schedule, frames: u32) -> Result<usize, Box<dyn Error>> {
    for _ in 0..frames {
        schedule.update_parallel(Duration::from_millis(50))?;
    }
    Ok(schedule.system::<Particles>().map_or(0, |particles| particles.emitters.len()))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut schedule = build()?;
    print!("{}", schedule.plan());

    schedule.dispatch("light", 10)?;
    assert_eq!(play(&mut schedule, 10)?, 1);
    schedule.dispatch("light", 50)?;

    let mut restored = build()?;
    restored.restore(&schedule.save()?)?;
    for game in [&mut schedule, &mut restored] {
        assert_eq!(play(game, 1)?, 2);
        assert_eq!(play(game, 15)?, 1, "the first torch has dropped its handle");
    }
    assert_eq!(schedule.digest()?, restored.digest()?);
    Ok(())
}
