//! The time and memory of thinking, at each size.

use crate::table::{self, figure, thousands};
use crate::workload::Contender;
use crate::{Fallible, measure, sentry};

/// A contender's name, and its nanoseconds for each agent and frame at each size that it ran.
pub type Line = (&'static str, Vec<Option<f64>>);

/// The enum, and the contenders with `part` in their names.
pub fn select(all: &[Contender], part: &str) -> Vec<Contender> {
    let others = all[1..].iter().filter(|contender| contender.name.contains(part));
    all[..1].iter().chain(others).copied().collect()
}

pub fn check_reference(contenders: &[Contender]) -> Fallible {
    for contender in contenders.iter().filter(|contender| contender.is_exact) {
        let mut run = (contender.build)(1000);
        (0..600).for_each(|frame| run.frame(frame));
        if run.checksum() != sentry::REFERENCE {
            return Err(format!("{} misses the reference checksum", contender.name).into());
        }
    }
    Ok(())
}

pub fn compare(title: &str, contenders: &[Contender], sizes: &[u64]) -> Result<Vec<Line>, String> {
    let mut lines: Vec<Line> = contenders.iter().map(|entry| (entry.name, Vec::new())).collect();
    for &agents in sizes {
        let times = measure::race(contenders, agents)?;
        lines.iter_mut().zip(times).for_each(|((_, line), time)| line.push(time));
    }

    let sizes = sizes.iter().map(|&agents| thousands(agents));
    table::head([title.to_owned()].into_iter().chain(sizes).chain(["Bytes".to_owned()]));
    let (_, baseline) = &lines[0];
    for (position, (contender, (name, times))) in contenders.iter().zip(&lines).enumerate() {
        let cells = times.iter().zip(baseline).map(|(&time, &base)| match time.zip(base) {
            Some((time, _)) if position == 0 => format!("{} ns", figure(time)),
            Some((time, base)) => format!("{}x", figure(time / base)),
            None => String::new(),
        });
        table::row(name, cells.chain([figure(measure::heap_bytes(contender))]));
    }
    Ok(lines)
}
