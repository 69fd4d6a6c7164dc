//! A village that uses every part of the library: needs, a daily routine, a shop and a fire alarm.
//!
//! `cargo run --example village -- [HOURS] [--save FILE] [--load FILE] [--trace FILE] [--check] [--schema FOLDER]`

mod frame;
mod villager;

use std::error::Error;

use frame::{MINUTE, Story, Villagers};
use npc_mind::{Recorder, Schedule, save, testing};

type Fallible<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Fallible {
    let (mut hours, mut save_to, mut trace_to) = (24, None, None);
    let mut is_checked = false;
    let (mut village, recorder) = (frame::build()?, Recorder::new());
    let mut arguments = std::env::args().skip(1);
    while let Some(argument) = arguments.next() {
        let mut file = || arguments.next().ok_or(format!("{argument} needs a file"));
        match argument.as_str() {
            "--load" => village.restore(&save::from_file(file()?)?)?,
            "--save" => save_to = Some(file()?),
            "--trace" => trace_to = Some(file()?),
            "--schema" => return frame::write_schemas(file()?.as_ref()),
            "--check" => is_checked = true,
            number => {
                hours = number.parse().map_err(|_| format!("`{number}` is no count of hours"))?
            }
        }
    }
    if is_checked {
        return check(hours);
    }
    if trace_to.is_some() {
        record(&mut village, &recorder)?;
    }

    for _ in 0..hours.saturating_mul(60) {
        recorder.next_frame(MINUTE);
        village.update_parallel(MINUTE)?;
        let minutes = village.frame();
        for line in village.system_mut::<Story>().ok_or("no story")?.0.drain(..) {
            println!("{:02}:{:02} {line}", minutes / 60 % 24, minutes % 60);
        }
    }

    if let Some(file) = save_to {
        save::to_file(file, &village.save()?)?;
    }
    if let Some(file) = trace_to {
        std::fs::write(file, recorder.to_html())?;
    }
    println!("hour {} digest {:016x}", village.frame() / 60, village.digest()?);
    Ok(())
}

fn record(village: &mut Schedule, recorder: &Recorder) -> Fallible {
    let villagers = village.system_mut::<Villagers>().ok_or("no villagers")?;
    for (id, name) in Vec::from_iter(villagers.iter().map(|(id, _, body)| (id, body.name.clone())))
    {
        villagers.record(id, recorder, name)?;
    }
    Ok(())
}

/// Proves that a restore at any hour changes nothing. A real game would do this in a test.
fn check(hours: u64) -> Fallible {
    let build = || frame::build().expect("it has been built once already");
    testing::check_schedule(hours, build, |village, _| {
        (0..60).for_each(|_| _ = village.update(MINUTE).expect("no job fails"));
    })?;
    println!("every restore is exact");
    Ok(())
}
