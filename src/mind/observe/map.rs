//! What a recorded mind has on the inspector's map: its position, and what its tasks have drawn.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::trace::{Shape, SpanId, TraceEvent, TrackWriter};

#[derive(Default)]
pub(super) struct Map {
    position: Option<[f32; 2]>,
    /// Each with the span of the task that drew it.
    drawings: BTreeMap<&'static str, (SpanId, Arc<Shape>)>,
}

impl Map {
    pub(super) fn place(&mut self, position: [f32; 2], track: &TrackWriter) {
        if self.position.replace(position) != Some(position) {
            track.write(TraceEvent::Position(position));
        }
    }

    pub(super) fn draw(
        &mut self,
        name: &'static str,
        drawn: Option<(SpanId, &Shape)>,
        track: &TrackWriter,
    ) {
        match (drawn, self.drawings.get_mut(name)) {
            (Some((task, shape)), Some((owner, old))) if **old == *shape => *owner = task,
            (Some((task, shape)), _) => {
                let shape = Arc::new(shape.clone());
                self.drawings.insert(name, (task, shape.clone()));
                track.write(TraceEvent::Drawing(name, Some(shape)));
            }
            (None, Some(_)) => {
                self.drawings.remove(name);
                track.write(TraceEvent::Drawing(name, None));
            }
            (None, None) => {}
        }
    }

    pub(super) fn erase_all_of(&mut self, task: SpanId, track: &TrackWriter) {
        for (name, _) in self.drawings.extract_if(.., |_, (owner, _)| *owner == task) {
            track.write(TraceEvent::Drawing(name, None));
        }
    }
}
