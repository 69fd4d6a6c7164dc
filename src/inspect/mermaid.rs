//! The changes of state that were seen, as a Mermaid flowchart.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::timeline::Timelines;
use crate::mermaid::escape;
use crate::trace::{MarkKind, Transition};

pub(super) fn write(timelines: &Timelines) -> String {
    let mut counts = BTreeMap::<_, u64>::new();
    for (_, mark) in timelines.all.iter().flat_map(|timeline| &timeline.marks) {
        if let MarkKind::Change(transition) = &mark.kind {
            let Transition { from, to, label } = &**transition;
            *counts.entry((*from, *to, &**label)).or_default() += 1;
        }
    }
    let states =
        Vec::from_iter(BTreeSet::from_iter(counts.keys().flat_map(|&(from, to, _)| [from, to])));
    let node = |state| states.partition_point(|&other| other < state);

    let mut text = "flowchart LR\n".to_owned();
    for (number, state) in states.iter().enumerate() {
        let _ = match state {
            Some(name) => writeln!(text, "    s{number}[\"{}\"]", escape(name)),
            None => writeln!(text, "    s{number}((\"no state\"))"),
        };
    }
    for ((from, to, label), count) in counts {
        let (from, to, label) = (node(from), node(to), escape(label));
        let _ = writeln!(text, "    s{from} -->|\"{label} ×{count}\"| s{to}");
    }
    text
}
