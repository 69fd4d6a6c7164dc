//! Recording a scene: each object while it runs, and its other hooks.

use std::collections::BTreeMap;

use super::object::Hook;
use super::{BoxedObject, ObjectId, Scene, SceneGame};
use crate::save::show::plain_name;
use crate::trace::{
    Ending, MarkKind, Part, Recorder, Span, SpanId, Style, Text, TraceEvent, TrackWriter,
};

pub(super) struct Recording {
    pub(super) track: TrackWriter,
    /// An object has left the scene by its last hook, so its name is kept here.
    objects: BTreeMap<ObjectId, (String, Option<Running>)>,
}

struct Running {
    span: SpanId,
    /// As they were last recorded.
    parameters: Text,
}

/// Recording.
impl<G: SceneGame> Scene<G> {
    /// Records this scene from now on, on the track `name`: when each object has `init`, begins
    /// play, is paused, expires and is despawned, and when it gains or loses a child.
    pub fn record(&mut self, recorder: &Recorder, name: impl Into<String>) {
        self.stop_recording();
        let track = recorder.open(Part::Scene, &name.into(), self.now);
        let mut recording = Recording { track, objects: BTreeMap::new() };
        for node in self.branch(ObjectId::ROOT).skip(1).filter_map(|id| self.node(id)) {
            let is_running = node.has_begun() && !node.life.heard_pause;
            let span = (is_running && self.in_hook != Some(node.id))
                .then(|| begin(&recording.track, &node.name, &node.object));
            recording.objects.insert(node.id, (node.name.clone(), span));
        }
        self.recording = Some(Box::new(recording));
    }

    /// Undoes [`record`](Self::record). The recorder keeps what it has.
    pub fn stop_recording(&mut self) {
        self.recording = None;
    }

    /// Records the fields of an object that has just had a hook, if anything has changed them.
    #[cold]
    pub(super) fn record_fields(&mut self, id: ObjectId, object: &BoxedObject<G>) {
        let Some(Recording { track, objects }) = self.recording.as_deref_mut() else { return };
        let Some((_, Some(running))) = objects.get_mut(&id) else { return };
        let parameters = track.texts().text(object.0.contents().payload, Style::Parameters);
        if parameters != running.parameters {
            running.parameters = parameters.clone();
            track.write(TraceEvent::Detail(running.span, detail(object.name(), parameters)));
        }
    }

    #[cold]
    pub(super) fn record_hook(&mut self, id: ObjectId, object: &BoxedObject<G>, hook: Hook) {
        let name_of = |id| {
            if id == ObjectId::ROOT { Some("the root") } else { self.name(id) }.map(String::from)
        };
        let (known, child) = match hook {
            Hook::Update(_) | Hook::AfterInit | Hook::AfterBeginPlay => return,
            Hook::ChildAdded(child) | Hook::ChildRemoved(child) => (name_of(id), name_of(child)),
            _ => (name_of(id), None),
        };
        let Some(Recording { track, objects }) = self.recording.as_deref_mut() else { return };
        let (name, span) = objects.entry(id).or_default();
        known.into_iter().for_each(|known| *name = known);
        let note = |what: String| track.mark(MarkKind::Note, name.clone(), what);
        match hook {
            Hook::Init => note("init".to_owned()),
            Hook::BeginPlay | Hook::Resume => *span = Some(begin(track, name, object)),
            Hook::Pause => {
                span.take().into_iter().for_each(|it| track.end(it.span, Ending::Suspended))
            }
            Hook::ChildAdded(_) => note(format!("gains {}", child.unwrap_or_default())),
            Hook::ChildRemoved(_) => note(format!("loses {}", child.unwrap_or_default())),
            Hook::Expired => note("expires".to_owned()),
            Hook::AfterDespawn => {
                note("is despawned".to_owned());
                span.take().into_iter().for_each(|it| track.end(it.span, Ending::Done));
                objects.remove(&id);
            }
            Hook::Update(_) | Hook::AfterInit | Hook::AfterBeginPlay | Hook::BeforeDespawn => {}
        }
    }
}

fn begin<G: SceneGame>(track: &TrackWriter, name: &str, object: &BoxedObject<G>) -> Running {
    let parameters = track.texts().text(object.0.contents().payload, Style::Parameters);
    let (name, detail) = (name.to_owned().into(), detail(object.name(), parameters.clone()));
    Running {
        span: track.begin(Span { lane: "objects".into(), depth: 0, name, detail }),
        parameters,
    }
}

fn detail(kind: &'static str, parameters: Text) -> Text {
    Text::join([": ".into(), plain_name(kind).into(), parameters])
}
