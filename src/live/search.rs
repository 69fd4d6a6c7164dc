//! Finding agents by name, state or task, a slice at a time.

use std::collections::VecDeque;
use std::fmt::Write;
use std::time::{Duration, Instant};

use serde::Serialize;

use super::allowance::Allowance;
use super::protocol::{AgentId, Asker};
use super::{Agents, Host};
use crate::Address;
use crate::save::show::plain_name;

const MOST_LISTED: usize = 200;
const MOST_ON_MAP: usize = 2000;
const MOST_WAITING: usize = 4;
const SLICE: Duration = Duration::from_millis(1);

#[derive(Default)]
pub(super) struct Searches {
    waiting: VecDeque<Search>,
    allowance: Allowance<50>,
}

struct Search {
    words: Vec<String>,
    /// The agents that there were when it started.
    ids: Option<Vec<Address>>,
    found: Found,
    asker: Asker,
}

#[derive(Default, Serialize)]
struct Found {
    seen: usize,
    matched: usize,
    /// Each with its name and its state.
    listed: Vec<(AgentId, String, &'static str)>,
    on_map: Vec<(AgentId, [f32; 2], &'static str)>,
}

impl Searches {
    pub(super) fn add(&mut self, query: &str, asker: Asker) {
        if self.waiting.len() == MOST_WAITING {
            let _ = asker.try_send(Err("too many searches are under way".to_owned()));
            return;
        }
        let words = query.split_whitespace().take(8).map(str::to_lowercase).collect();
        self.waiting.push_back(Search { words, ids: None, found: Found::default(), asker });
    }

    pub(super) fn go_on<H: Host>(&mut self, host: &mut H, is_paused: bool) {
        let Some(search) =
            self.waiting.front_mut().filter(|_| is_paused || self.allowance.is_free())
        else {
            return;
        };
        let start = Instant::now();
        if search.go_on(host, if is_paused { SLICE * 50 } else { SLICE }) {
            let _ = search
                .asker
                .try_send(serde_json::to_vec(&search.found).map_err(|error| error.to_string()));
            self.waiting.pop_front();
        }
        if !is_paused {
            self.allowance.spend_since(start);
        }
    }
}

impl Search {
    /// Says whether it has seen every agent.
    fn go_on<H: Host>(&mut self, host: &mut H, time: Duration) -> bool {
        let ids = self.ids.get_or_insert_with(|| host.agents().ids().collect());
        let (found, mut text, start) = (&mut self.found, String::new(), Instant::now());
        for &id in &ids[found.seen..] {
            found.seen += 1;
            let Some((mind, body)) = host.agents().get(id) else { continue };
            text.clear();
            if !self.words.is_empty() {
                let _ = write!(text, "{} #{}", H::name(body), id.id());
                mind.states().for_each(|state| text.extend([" ", plain_name(state.name())]));
                mind.visit_running(&mut |_, task, _| text.extend([" ", task]));
                text = text.to_lowercase();
            }
            if self.words.iter().all(|word| text.contains(word)) {
                found.matched += 1;
                let state = || plain_name(mind.state_name().unwrap_or_default());
                if found.listed.len() < MOST_LISTED {
                    found.listed.push((AgentId(id), H::name(body).to_string(), state()));
                }
                if found.on_map.len() < MOST_ON_MAP {
                    found.on_map.extend(H::position(body).map(|at| (AgentId(id), at, state())));
                }
            }
            if found.seen % 256 == 0 && start.elapsed() > time {
                return false;
            }
        }
        true
    }
}
